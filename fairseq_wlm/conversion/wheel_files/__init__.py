"""The project files of the wlm-runtime wheel, and those by which pip installs it from an export."""
