"""Power cuts, and full and failing disks. See docs/powercut.md."""
