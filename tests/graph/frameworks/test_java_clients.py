USERS = """
#- src/main/Users.java
import jakarta.ws.rs.*;
@Path("/api/users") class Users {
    @GET void list() {}
    @POST void add() {}
    @GET @Path("me") void me() {}
    @PATCH @Path("{id}") void change() {}
}
"""


def requests(wire, code):
    return [line.partition("::")[2] for line in wire(f"{USERS}#- src/test/T.java\n{code}").requests()]


def test_rest_assured(wire):
    code = """
import static io.restassured.RestAssured.*;
import io.restassured.builder.RequestSpecBuilder;
import io.restassured.specification.RequestSpecification;
class T {
    RequestSpecification api = new RequestSpecBuilder().setBasePath("/api").addHeader("a", "b").build();
    void bare() { get("/api/users").then().statusCode(200); }
    void chained() { given().body(user).when().patch("/api/users/{id}", 3).then().extract().path("/api/users"); }
    void named() { given().pathParam("who", "me").get("/api/users/{who}"); }
    void specified() { given().spec(api).post("users"); }
    void other() { given().baseUri("https://example.com").get("/api/users"); }
    @ParameterizedTest @ValueSource(strings = {"", "/me"}) void each(String end) { when().get("/api/users" + end); }
}
"""
    assert requests(wire, code) == [
        "T.bare -> GET /api/users",
        "T.chained -> PATCH /api/users/{id}",
        "T.each -> GET /api/users",
        "T.each -> GET /api/users/me",
        "T.named -> GET /api/users/me",
        "T.specified -> POST /api/users",
    ]


def test_rest_assured_base_that_is_set_elsewhere(wire):
    code = """
import static io.restassured.RestAssured.given;
class T extends Base { void based() { given().get("/users"); } }
#- src/test/Base.java
class Base { void setUp() { RestAssured.basePath = "/api"; } }
#- src/test/Far.java
import io.restassured.RestAssured;
class Far { static { RestAssured.baseURI = "https://example.com"; } void far() { RestAssured.get("/api/users"); } }
#- src/test/Quarkus.java
import static io.restassured.RestAssured.when;
@io.quarkus.test.common.http.TestHTTPEndpoint(Users.class) class Quarkus { void root() { when().post(); } }
"""
    assert requests(wire, code) == ["Quarkus.root -> POST /api/users", "T.based -> GET /api/users"]


def test_request_builders(wire):
    code = """
import java.net.URI;
import java.net.http.*;
import okhttp3.Request;
import org.apache.http.client.methods.HttpPost;
class T {
    static final String URL = "http://localhost:8080/api/users";
    void plain() { HttpRequest.newBuilder(URI.create(URL)).header("a", "b").build(); }
    void post() { HttpRequest.newBuilder().POST(body).uri(new URI(URL)).build(); }
    void patch() { HttpRequest.newBuilder().uri(URI.create(URL + "/" + id)).method("PATCH", body).build(); }
    void later() { var builder = HttpRequest.newBuilder(URI.create(URL)); builder.POST(body); builder.build(); }
    void okHttp() { new Request.Builder().url(URL).post(body).build(); }
    void apache() { client.execute(new HttpPost(URL)); }
    void other() { HttpRequest.newBuilder(URI.create("https://example.com/api/users")).build(); }
}
"""
    assert requests(wire, code) == [
        "T.apache -> POST /api/users",
        "T.later -> GET /api/users (possible)",
        "T.later -> POST /api/users (possible)",
        "T.okHttp -> POST /api/users",
        "T.patch -> PATCH /api/users/{id}",
        "T.plain -> GET /api/users",
        "T.post -> POST /api/users",
    ]
