"""Where bytes come from. Nothing else in fencelint opens a scanned file."""

from fencelint.tree.base import Kind, Tree, Unreadable
from fencelint.tree.disk import DiskTree, portable
from fencelint.tree.memory import MemoryTree

__all__ = ["DiskTree", "Kind", "MemoryTree", "Tree", "Unreadable", "portable"]
