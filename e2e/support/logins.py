"""Password logins as each framework's own documentation writes them: OAuth on FastAPI, a session on Flask."""
import secrets
import socket
import sys

PASSWORDS = {"ann": "ann's pass & word=ü", "bob": "bob-password-2"}


def run_fastapi(listener):
    import uvicorn
    from fastapi import Depends, FastAPI, HTTPException, Security
    from fastapi.security import OAuth2PasswordBearer, OAuth2PasswordRequestForm

    app = FastAPI()
    bearer = OAuth2PasswordBearer(tokenUrl="token", scopes={"me": "Read yourself", "admin": "Anything"})
    tokens = {}

    @app.post("/token", operation_id="token")
    def token(form: OAuth2PasswordRequestForm = Depends()):
        if PASSWORDS.get(form.username) != form.password:
            raise HTTPException(400, "Incorrect username or password")
        issued = secrets.token_urlsafe()
        tokens[issued] = {"user": form.username, "scopes": form.scopes}
        return {"access_token": issued, "token_type": "bearer"}

    @app.get("/me", operation_id="me")
    def me(given: str = Security(bearer, scopes=["me"])):
        if given not in tokens:
            raise HTTPException(401, "Could not validate credentials")
        return {**tokens[given], "issued": len(tokens)}

    @app.post("/end-all", include_in_schema=False)
    def end_all():
        tokens.clear()

    uvicorn.Server(uvicorn.Config(app, log_level="error")).run(sockets=[listener])


def run_flask(listener):
    from flask import Flask, redirect, request, session
    from flask_login import LoginManager, UserMixin, current_user, login_required, login_user
    from werkzeug.serving import make_server

    app = Flask(__name__)
    app.secret_key = secrets.token_hex()
    manager = LoginManager(app)
    manager.login_view = "login"

    @manager.user_loader
    def user_named(name):
        user = UserMixin()
        user.id = name
        return user

    @app.route("/login", methods=["GET", "POST"])
    def login():
        if request.method == "POST" and PASSWORDS.get(request.form["email"]) == request.form["password"]:
            login_user(user_named(request.form["email"]))
            return redirect("/me")
        return "<form method=post></form>"

    @app.get("/me")
    @login_required
    def me():
        # Flask keeps the session in the cookie, so the count goes on only if the new cookie is kept.
        session["calls"] = session.get("calls", 0) + 1
        return {"user": current_user.id, "calls": session["calls"], "cookie": request.cookies["session"]}

    @app.post("/end-all")
    def end_all():
        app.secret_key = secrets.token_hex()
        return {}

    make_server("127.0.0.1", 0, app, fd=listener.fileno()).serve_forever()


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
{"flask": run_flask, "fastapi": run_fastapi}[sys.argv[1]](listener)
