APP = """
#- src/main/kotlin/Orders.kt
package shop
import jakarta.persistence.*
import org.springframework.data.jpa.repository.*
import org.springframework.scheduling.annotation.Scheduled
import org.springframework.stereotype.Controller
import org.springframework.web.bind.annotation.*
@Entity
@Table(name = "orders")
class Order(@Column(name = "buyer_mail") val email: String, val total: Int)
interface Orders : JpaRepository<Order, Long> {
    fun findByEmail(email: String): Order
    @Query("select o from Order o where o.total > 0")
    fun paid(): List<Order>
}
@Controller
@RequestMapping(Paths.BASE)
class OrderController(private val orders: Orders) {
    @GetMapping("/{id}", "/latest")
    fun show(id: Long, model: MutableMap<String, Any>): String {
        model["bought"] = orders.findById(id).get().also { it.total }
        return if (id > 0) "orders/show" else "redirect:/orders/latest"
    }
    @RequestMapping(path = ["/new"], method = [RequestMethod.POST]) @ResponseBody
    fun create() = "orders/show"
    @Scheduled(fixedRate = 5) fun sweep() = query("SELECT buyer_mail FROM orders")
}
object Paths { const val BASE = "/orders" }
#- src/main/kotlin/Router.kt
package shop
import org.springframework.web.reactive.function.server.coRouter
class Handler { fun list(request: Any) = request }
fun routes(handler: Handler) = coRouter {
    "/api".nest { accept(JSON).nest { GET("/orders", handler::list) } }
    POST("/echo") { it }
}
#- src/main/kotlin/Screen.kt
import androidx.compose.ui.tooling.preview.Preview
@Preview(showBackground = true)
@Composable
fun OrderPreview() {}
#- src/main/resources/templates/orders/show.html
<p th:text="${bought.total}">Order</p>
#- src/test/kotlin/OrdersTest.kt
package shop
import org.springframework.test.web.servlet.*
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post
class OrdersTest(val mockMvc: MockMvc) {
    fun shows() { mockMvc.get("/orders/7") }
    fun creates() { mockMvc.perform(post("/orders/new")) }
}
"""


def short(lines):
    return [line.replace("src/main/kotlin/", "").replace("src/test/kotlin/", "") for line in lines]


def test_annotations_and_the_dsl_give_routes_requests_and_views(wire):
    app = wire(APP)
    assert short(app.routes()) == [
        "GET /api/orders -> Router.kt::Handler.list",
        "GET /orders/latest -> Orders.kt::OrderController.show",
        "GET /orders/{id} -> Orders.kt::OrderController.show",
        "POST /echo -> Router.kt::routes.POST /echo handler",
        "POST /orders/new -> Orders.kt::OrderController.create",
    ]
    assert short(app.requests()) == [
        "Orders.kt::OrderController.show -> GET /orders/latest",
        "OrdersTest.kt::OrdersTest.creates -> POST /orders/new",
        "OrdersTest.kt::OrdersTest.shows -> GET /orders/{id} (likely)",
    ]
    assert short(app.renders()) == ["Orders.kt::OrderController.show -> src/main/resources/templates/orders/show.html"]


def test_entities_repositories_and_entry_points(wire):
    app = wire(APP)
    assert short(app.uses("Order.email")) == [f"Orders.kt:{line} -> Orders.kt::Order.email" for line in (11, 25)]
    assert short(app.uses("Order.total")) == [
        f"{place} -> Orders.kt::Order.total"
        for place in ("Orders.kt:12", "Orders.kt:20", "src/main/resources/templates/orders/show.html:1")
    ]
    assert short(app.entry_points()) == [
        "Orders.kt::OrderController.sweep: Spring's scheduler",
        "Screen.kt::OrderPreview: Compose's preview",
    ]


def test_joined_predicates_keep_their_path(wire):
    app = wire("""
#- Routes.kt
import org.springframework.web.reactive.function.server.*
fun list(request: ServerRequest) = 1
fun routes() = coRouter { ("/api" and accept(JSON)).nest { (accept(JSON) and path("/v1")).nest { orders() } } }
fun CoRouterFunctionDsl.orders() { GET("/orders", ::list) }
""")
    assert app.routes() == ["GET /api/v1/orders -> Routes.kt::list"]
