"""The systems of Hang Li's talk, each in a folder, built on the hooks that any plugin has."""
