RS = "import jakarta.ws.rs.*;"
USERS = f"""
#- src/main/Users.java
{RS}
@Path("users") class Users {{
    @GET void list() {{}}
    @POST void add() {{}}
    @DELETE @Path("{{id : \\\\d+}}") void remove() {{}}
}}
"""


def test_application_path_applies_to_its_own_module(wire):
    app = wire(f"""
#- shop/src/main/App.java
import javax.ws.rs.ApplicationPath;
@ApplicationPath("/api") class App extends javax.ws.rs.core.Application {{}}
#- shop/src/main/Carts.java
import javax.ws.rs.GET;
import javax.ws.rs.Path;
@Path("/carts/") class Carts {{ @GET @Path("/{{id}}") void one() {{}} @GET void all() {{}} void helper() {{}} }}
#- admin/src/main/Health.java
{RS} @Path("health") class Health {{ @HEAD void check() {{}} }}
""")
    assert app.routes() == [
        "GET /api/carts -> shop/src/main/Carts.java::Carts.all",
        "GET /api/carts/{id} -> shop/src/main/Carts.java::Carts.one",
        "HEAD /health -> admin/src/main/Health.java::Health.check",
    ]
    app.project.write("shop/src/main/App.java", f'{RS} @ApplicationPath("v2") class App {{}}')
    app.project.update()
    assert app.routes()[0] == "GET /v2/carts -> shop/src/main/Carts.java::Carts.all"
    assert app.project.dump() == app.project.rebuilt().dump()


def test_locators_interfaces_and_guards(wire):
    app = wire(f"""
#- Api.java
{RS}
import jakarta.annotation.security.*;
@NameBinding @interface Audited {{}}
@HttpMethod("PURGE") @interface PURGE {{}}
@Path("/books") interface Api {{ @GET void list(); @PURGE void purge(); @GET @Path("old") void put(); }}
@Path("/remote") interface NotImplemented {{ @GET void call(); }}
@RolesAllowed("user") class Books implements Api {{
    @PermitAll public void list() {{}}
    @PUT @PermitAll public void put() {{}}
    @Audited public void purge() {{}}
    @Path("{{id}}/reviews") Object reviews() {{ return new Reviews(); }}
    @Path("{{id}}/cover") Cover cover() {{ return context.getResource(Cover.class); }}
}}
class Reviews {{ @POST void add() {{}} }}
class Cover {{ @PUT void set() {{}} }}
class Lost {{ @GET @Path("lost") void read() {{}} }}
#- Retrofit.java
import retrofit2.http.*;
class Retrofit {{ @GET("/users") void users() {{}} }}
""")
    assert app.routes(steps=True) == [
        "GET /books -> Api.java::Books.list",
        "GET /{?}/lost -> Api.java::Lost.read",
        "POST /books/{id}/reviews -> Api.java::Reviews.add after RolesAllowed",
        "PURGE /books -> Api.java::Books.purge after RolesAllowed, Audited",
        "PUT /books -> Api.java::Books.put",
        "PUT /books/{id}/cover -> Api.java::Cover.set after RolesAllowed",
    ]


def test_clients(wire):
    app = wire(f"""{USERS}
#- src/main/Remote.java
{RS}
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
@RegisterRestClient @Path("/users") interface Unknown {{ @POST void add(); }}
@RegisterRestClient(baseUri = "https://example.com") @Path("/users") interface Other {{ @GET void list(); }}
#- src/test/T.java
import jakarta.ws.rs.client.*;
class T extends org.glassfish.jersey.test.JerseyTest {{
    WebTarget root;
    void inherited() {{ target("users").queryParam("a", 1).request().header("b", 2).get(String.class); }}
    void field() {{ root.path("users").path("{{id}}").resolveTemplate("id", 1).request().delete(); }}
    void local() {{ ClientBuilder.newClient().target("http://localhost:8080/users").request().method("POST"); }}
    void other() {{ ClientBuilder.newClient().target("https://example.com").path("users").request().get(); }}
    void unsent() {{ target("users").getUri(); }}
}}
""")
    assert app.requests() == [
        "src/main/Remote.java::Unknown.add -> POST /users (possible)",
        "src/test/T.java::T.field -> DELETE /users/{id : \\d+} (likely)",
        "src/test/T.java::T.inherited -> GET /users (likely)",
        "src/test/T.java::T.local -> POST /users",
    ]
