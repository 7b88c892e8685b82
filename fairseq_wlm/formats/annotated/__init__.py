"""Files of labelled utterances, a module for each format. `formats.labelled` picks one."""
