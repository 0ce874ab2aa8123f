"""What GitHub acts on in Markdown: mentions and closing keywords."""

import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MENTION = re.compile(r"(?<!\w)@([a-z0-9][a-z0-9-]*(?:/[a-z0-9][\w-]*)?)", re.IGNORECASE | re.ASCII)
INERT = {"a", "code", "pre"}


class _LiveText(HTMLParser):
    def __init__(self):
        super().__init__()
        self.depth, self.pieces = 0, []

    def handle_starttag(self, tag, attrs):
        self.depth += tag in INERT

    def handle_endtag(self, tag):
        self.depth = max(0, self.depth - (tag in INERT))

    def handle_data(self, data):
        if not self.depth:
            self.pieces.append(data)


def live_text(markdown):
    """The rendered text outside code, links and HTML comments."""
    parser = _LiveText()
    parser.feed(MARKDOWN.render(markdown or ""))
    parser.close()
    return "\n".join(parser.pieces)


def mentions(texts):
    return sorted({name for text in texts for name in MENTION.findall(live_text(text))})


def closed_numbers(text, repo):
    keyword = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+"
    reference = rf"(?:#|GH-|{re.escape(repo.full_name)}#|{re.escape(repo.html_url)}/issues/)(\d+)\b"
    return [int(number) for number in re.findall(keyword + reference, text, re.IGNORECASE)]
