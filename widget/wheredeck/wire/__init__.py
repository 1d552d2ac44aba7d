"""The kernel's end of the wire to a browser. See docs/wire.md."""
