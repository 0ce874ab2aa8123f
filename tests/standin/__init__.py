"""A stateful stand-in for GitHub: REST, git's smart HTTP, webhooks and App registration.

Tests act as people through `GitHub` and the objects it returns. The App sees only the network.
"""

from .github import GitHub
from .refusals import MergeRefused, Refused
from .storage import Symlink

__all__ = ["GitHub", "MergeRefused", "Refused", "Symlink"]
