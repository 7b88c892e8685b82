"""The one definition of a request, an answer and a slot's values.

The checks of Python arguments, values files and HTTP bodies all follow from it, and so does the
OpenAPI description. pydantic is slow to import, so plain text is answered without `request`,
`values` and `checking`.
"""
