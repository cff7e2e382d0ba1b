"""One small API on Flask and on FastAPI. Each handler answers with its own name and with what it read."""
import socket
import sys


def run_flask(listener):
    from flask import Flask, request
    from werkzeug.serving import make_server

    app = Flask(__name__)

    def route(rule, name):
        def handler(**values):
            return {"ran": name, "tenant": request.values.getlist("tenant"), **values}

        app.add_url_rule(rule, name, handler, methods=["POST"])

    route("/users/me", "updateMe")
    route("/users/<id>/promote", "promoteUser")
    route("/users/<id>", "updateUser")
    route("/files/<path:name>/share", "shareFile")
    route("/files/<path:name>", "touchFile")
    make_server("127.0.0.1", 0, app, fd=listener.fileno()).serve_forever()


def run_fastapi(listener):
    import uvicorn
    from fastapi import FastAPI, Request

    app = FastAPI()
    # FastAPI has no way to declare an object whose keys are spread over the query.
    parameters = [
        {"name": "tenant", "in": "query", "schema": {"type": "string"}},
        {"name": "filter", "in": "query", "schema": {"type": "object"}},
    ]

    def route(rule, name):
        def handler(request: Request):
            return {"ran": name, "tenant": request.query_params.getlist("tenant"), **request.path_params}

        app.post(rule, operation_id=name, openapi_extra={"parameters": parameters})(handler)

    route("/users/me", "updateMe")
    route("/users/{id}/promote", "promoteUser")
    route("/users/{id}", "updateUser")
    route("/files/{name:path}/share", "shareFile")
    route("/files/{name:path}", "touchFile")
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run(sockets=[listener])


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
{"flask": run_flask, "fastapi": run_fastapi}[sys.argv[1]](listener)
