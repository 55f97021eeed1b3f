def test_ejs(wire):
    app = wire("""
#- views/users/list.ejs
<%- include('../header', {title: 'row'}) %> <% include footer %> <%# include('../unused') %> include('../unused')
<% users.forEach(user => { %><%- include("row.ejs") %><% }) %>
#- views/users/row.ejs
Row
#- views/row.ejs
Another row
#- views/header.ejs
Header
#- views/footer.ejs
Footer
#- views/unused.ejs
Unused
""")
    assert app.renders() == [f"views/users/list.ejs -> views/{name}.ejs" for name in ("footer", "header", "users/row")]


def test_pug(wire):
    app = wire("""
#- app.py
from flask import Flask
app = Flask(__name__)
@app.route("/users/<id>", methods=["GET", "POST"])
def user(id): ...
#- views/user.pug
extends layout
//-
  include unused

  a(href="/users/1")
block content
  include:markdown-it intro.md
  form.wide(method='post' action='/users/' + user.id)
#- views/layout.pug
li: a(href=`/users/${me.id}`) Me
#- views/intro.md
Hello
#- views/unused.pug
p Unused
""")
    assert app.renders() == ["views/user.pug -> views/intro.md", "views/user.pug -> views/layout.pug"]
    assert app.requests() == ["views/layout.pug -> GET /users/<id>", "views/user.pug -> POST /users/<id>"]


def test_handlebars(wire):
    app = wire("""
#- views/home.hbs
{{!< main}} {{> nav/menu user}} {{!-- {{> unused}} --}} {{#*inline "row"}}{{/inline}} {{> row}}
#- views/layouts/main.hbs
{{{body}}}
#- views/partials/nav/menu.hbs
Menu
#- views/partials/row.hbs
Row
#- views/partials/unused.hbs
Unused
""")
    assert app.renders() == [
        "views/home.hbs -> views/layouts/main.hbs",
        "views/home.hbs -> views/partials/nav/menu.hbs",
    ]
