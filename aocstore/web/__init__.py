"""A store over HTTP, with its explorer page. Needs the extra `serve`."""
