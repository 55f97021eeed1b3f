import re

APP = """
#- src/main/kotlin/App.kt
package shop
import io.ktor.server.application.*
import io.ktor.server.auth.authenticate
import io.ktor.server.freemarker.*
import io.ktor.server.routing.*
const val API = "/v1"
fun Application.module() {
    routing {
        get("/") { call.respond(FreeMarkerContent("index.ftl", null)) }
        route("$API/shop") {
            authenticate("user") { orders() }
            for (name in listOf("a", "b")) { get(name) { } }
        }
        route("/ping", HttpMethod.Head) { handle { } }
    }
}
fun cache(items: Map<String, Int>) = items.get("/not/a/route")
#- src/main/kotlin/Orders.kt
package shop
import shop.*
import io.ktor.server.resources.*
import io.ktor.server.routing.*
@Resource("/carts")
class Carts { @Resource("{id}") class One(val id: Int) }
fun load(id: Int) = id
fun Route.orders() {
    route("orders") {
        get { }
        get("{id}") { load(1); get("/inside/a/handler") }
        post<String>("/new") { call.respondRedirect("/") }
    }
    put<Carts.One> { }
}
#- src/main/resources/templates/index.ftl
Hello
#- src/test/kotlin/AppTest.kt
package shop
import io.ktor.server.testing.*
class AppTest {
    fun reads(id: Int) = testApplication { client.get("/v1/shop/orders/$id") }
}
"""


def test_routes_compose_through_lambdas_and_extension_functions(wire):
    app = wire(APP)
    routes, requests = ([re.sub(r"src/\w+/kotlin/", "", line) for line in of] for of in (app.routes(), app.requests()))
    assert routes == [
        "GET / -> App.kt::module.get / handler",
        "GET /v1/shop/a -> App.kt::module.get name handler",
        "GET /v1/shop/b -> App.kt::module.get name handler",
        "GET /v1/shop/orders -> Orders.kt::orders.get handler",
        "GET /v1/shop/orders/{id} -> Orders.kt::orders.get {id} handler",
        "HEAD /ping -> App.kt::module.handle handler",
        "POST /v1/shop/orders/new -> Orders.kt::orders.post /new handler",
        "PUT /v1/shop/carts/{id} -> Orders.kt::orders.put Carts.One handler",
    ]
    assert requests == [
        "Orders.kt::orders.post /new handler -> GET / (likely)",
        "AppTest.kt::AppTest.reads -> GET /v1/shop/orders/{id} (likely)",
    ]
    assert app.renders() == ["src/main/kotlin/App.kt::module.get / handler -> src/main/resources/templates/index.ftl"]


def test_a_test_reaches_what_a_handler_calls_and_a_changed_prefix_updates(project):
    assert [test["name"] for test in project.load(APP).impact("load").data["tests"]] == ["reads"]
    app = project.root / "src/main/kotlin/App.kt"
    app.write_text(app.read_text().replace("/v1", "/v2"))
    assert project.dump() == project.rebuilt().dump()
    assert project.impact("load").data["tests"] == []


def test_routers_that_are_named_installed_or_unknown_and_calls_that_are_no_routes(wire):
    app = wire("""
#- App.kt
import io.ktor.http.HttpMethod
import io.ktor.server.application.*
import io.ktor.server.resources.*
import io.ktor.server.routing.Route
import io.ktor.server.routing.get
import io.ktor.server.routing.method
import io.ktor.server.routing.route
val BOTH = listOf(HttpMethod.Get, HttpMethod.Put)
@Resource("/login") class Login
fun Application.module(users: Users) {
    install(Routing) {
        route("/loop") { for (method in BOTH) { method(method) { handle { } } } }
        resource<Login> { method(HttpMethod.Post) { handle<Login> { } } }
        route("/users") { users.register(this) }
        other.route("/lost") { get("/inside") { } }
        buildMap { put("key", 1); get("key") }
        handle(1)
    }
}
class Users {
    fun register(route: Route) { route.get("/all") { }; with(route) { route("/one") { get { } } } }
}
#- Screens.kt
fun Route.open() { handle { } }
#- src/test/AppTest.kt
class AppTest {
    fun load(url: String) = client.get(url)
    fun all() = load("/users/all")
    fun one() = client.get("users/one")
}
""")
    assert [route.partition(" ->")[0] for route in app.routes()] == [
        "GET /loop",
        "GET /users/all",
        "GET /users/one",
        "GET /{?}/inside",
        "POST /login",
        "PUT /loop",
    ]
    assert app.requests() == [
        "src/test/AppTest.kt::AppTest.all -> GET /users/all (likely)",
        "src/test/AppTest.kt::AppTest.one -> GET /users/one (likely)",
    ]


def test_a_function_that_takes_a_lambda_adds_its_prefix_or_an_unknown_one(wire):
    app = wire("""
#- App.kt
import io.ktor.server.application.*
import io.ktor.server.routing.*
fun Route.versioned(build: Route.() -> Unit) = route("/v1", build)
fun Route.inAdmin(build: Route.() -> Unit) { route("/admin") { build() } }
fun Application.module() = routing {
    route("/shop") {
        versioned { get("/a") { } }
        inAdmin { get("/b") { } }
        fromLibrary { get("/c") { } }
        route("/x").apply { get("/d") { } }
        repeat(1) { get("/e") { } }
    }
    route("/other") { versioned { get("/f") { } } }
}
""")
    paths = {route.split()[1] for route in app.routes()}
    assert paths == {"/shop/v1/a", "/shop/admin/b", "/{?}/c", "/shop/x/d", "/shop/e", "/other/v1/f"}
