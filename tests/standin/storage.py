"""A real bare repository.

Objects and refs are read and written as loose files, since a process for each would be most of a
test's time. Merging, diffing and serving are left to git.
"""

import hashlib
import os
import re
import subprocess
import zlib
from dataclasses import dataclass

from .refusals import Refused

FILE, LINK, TREE = "100644", "120000", "40000"
BAD_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|\.lock(/|$)|[/.]$")


class Symlink(str):
    """File content that makes the path a symbolic link to this target."""


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: list
    message: str
    author: str
    verified: bool
    paths: list


def git(*args, stdin=b"", env=None):
    isolated = {
        "PATH": os.environ["PATH"],
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
    return subprocess.run(
        ["git", *map(str, args)], input=stdin, capture_output=True, env=isolated | (env or {})
    )


class Storage:
    def __init__(self, path, parent=None):
        self.path, self.refs = path, {}
        (path / "refs").mkdir(parents=True)
        (path / "HEAD").write_text("ref: refs/heads/main\n")
        (path / "config").write_text(
            "[core]\nbare = true\n[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
        )
        # As on GitHub, a fork shares its parent's objects.
        self.commits = parent.commits if parent else {}
        self._trees = parent._trees if parent else {}
        if parent:
            (path / "objects").symlink_to(parent.path / "objects")
        else:
            (path / "objects").mkdir()

    def set_ref(self, ref, sha):
        if sha is None:
            del self.refs[ref]
            (self.path / ref).unlink()
            folder = (self.path / ref).parent
            while folder.name != "refs" and not any(folder.iterdir()):
                folder.rmdir()
                folder = folder.parent
            return
        if BAD_REF.search(ref):
            raise Refused(422, f"{ref} is not a valid ref name.")
        if any(other.startswith(f"{ref}/") or ref.startswith(f"{other}/") for other in self.refs):
            raise Refused(422, "Reference update failed")
        self._replace(self.path / ref, f"{sha}\n".encode())
        self.refs[ref] = sha

    def write(self, kind, data):
        raw = f"{kind} {len(data)}\0".encode() + data
        sha = hashlib.sha1(raw).hexdigest()
        if not self._object(sha).exists():
            self._replace(self._object(sha), zlib.compress(raw, 1))
        return sha

    def read(self, sha):
        """An object's kind and content, or (None, None)."""
        if not re.fullmatch("[0-9a-f]{40}", sha) or not self._object(sha).exists():
            return None, None
        header, _, data = zlib.decompress(self._object(sha).read_bytes()).partition(b"\0")
        return header.split()[0].decode(), data

    def entries(self, sha):
        """Every file under a tree or commit, as {path: (mode, sha)}."""
        sha = self.commits[sha].tree if sha in self.commits else sha
        if sha not in self._trees:
            found = {}
            for mode, name, child in self.children(sha):
                if mode == TREE:
                    found |= {f"{name}/{path}": each for path, each in self.entries(child).items()}
                else:
                    found[name] = (mode, child)
            self._trees[sha] = found
        return dict(self._trees[sha])

    def children(self, tree):
        rows = re.findall(rb"(\d+) ([^\0]+)\0(.{20})", self.read(tree)[1], re.DOTALL)
        return [(mode.decode(), name.decode(), sha.hex()) for mode, name, sha in rows]

    def write_tree(self, entries):
        rows, folders = {}, {}
        for path, entry in entries.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = entry
            else:
                rows[name] = entry
        for name, inside in folders.items():
            rows.pop(name, None)
            rows[f"{name}/"] = (TREE, self.write_tree(inside))  # git sorts a folder with its slash
        data = b"".join(
            f"{mode} {name.rstrip('/')}\0".encode() + bytes.fromhex(sha)
            for name, (mode, sha) in sorted(rows.items())
        )
        return self.write("tree", data)

    def edit_tree(self, commit, files):
        entries = self.entries(commit) if commit else {}
        for path, content in files.items():
            if content is None:
                del entries[path]
            else:
                data = content if isinstance(content, bytes) else content.encode()
                mode = LINK if isinstance(content, Symlink) else FILE
                entries[path] = (mode, self.write("blob", data))
        return self.write_tree(entries)

    def write_commit(self, tree, parents, message, author, seconds, *, verified=False):
        who = f"{author} <{author}@users.noreply.example.com> {seconds} +0000"
        lines = [f"tree {tree}", *(f"parent {sha}" for sha in parents)]
        lines += [f"author {who}", f"committer {who}", "", message]
        sha = self.write("commit", "\n".join(lines).encode())
        paths = self.changed(parents[0] if parents else None, tree)
        self.commits[sha] = Commit(sha, tree, list(parents), message, author, verified, paths)
        return sha

    def changed(self, before, after):
        old, new = self.entries(before) if before else {}, self.entries(after)
        return sorted(path for path in old | new if old.get(path) != new.get(path))

    def history(self, sha):
        seen, pending = set(), [sha] if sha else []
        while pending:
            if (each := pending.pop()) not in seen:
                seen.add(each)
                pending += self.commits[each].parents
        return seen

    def between(self, base, head):
        """`base..head`, oldest first."""
        wanted = self.history(head) - self.history(base)
        return [commit for commit in list(self.commits.values()) if commit.sha in wanted]

    def merge_base(self, one, other):
        shared = self.history(one) & self.history(other)
        return next((sha for sha in reversed(list(self.commits)) if sha in shared), None)

    def merge(self, base, head):
        """The merged tree, or None on a conflict."""
        done = git("--git-dir", self.path, "merge-tree", "--write-tree", base, head)
        if done.returncode > 1:
            raise RuntimeError(done.stderr.decode())
        return None if done.returncode else done.stdout.decode().strip()

    def hunks(self, before, after, path):
        """The ranges of lines that a diff shows, on each side."""
        done = git("--git-dir", self.path, "--literal-pathspecs", "diff", before, after, "--", path)
        headers = re.findall(rb"^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", done.stdout, re.MULTILINE)
        return [{"LEFT": _span(*each[:2]), "RIGHT": _span(*each[2:])} for each in headers]

    def _object(self, sha):
        return self.path / "objects" / sha[:2] / sha[2:]

    def _replace(self, path, data):
        # A fetch may be reading at this moment.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path / "draft"
        draft.write_bytes(data)
        draft.replace(path)


def _span(start, count):
    return range(int(start), int(start) + int(count or 1))
