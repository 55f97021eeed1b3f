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
