"""Models run in host processes, so that a slow or crashed model never takes the server with it.

`client` is the caller's side and imports no torch. The rest runs inside the host. The two sides
exchange one JSON object a line, over the host's stdin and stdout:

    to the host    {"id": 1, "work": {"kind": ..., "source": ..., "options": {...}}, "items": [...]}
                   {"id": 1, "cancel": true}
    from the host  {"id": 1, "progress": "Loading ..."}
                   {"id": 1, "results": [[index, value], ...]}     until every item has one
                   {"id": 1, "error": "..."}                       ends the request
"""
