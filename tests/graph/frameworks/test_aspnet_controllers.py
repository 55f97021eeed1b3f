"""The expected routes follow what ASP.NET Core 10 lists in `EndpointDataSource` for such controllers."""


def test_attribute_routes_combine_as_in_the_framework(wire):
    app = wire("""
#- Paths.cs
public static class Paths { public const string Item = "{id:int}"; }
#- Base.cs
[ApiController, Route("api/[controller]"), Authorize]
public abstract class Base<T> : ControllerBase {
    [HttpGet(Paths.Item)] public virtual int Read(int id) => 1;
    [HttpPost] public virtual int Make(T item) => 1;
}
#- Todo.cs
public class TodoController : Base<string> {
    public override int Make(string item) => 2;
    [HttpGet("{slug}", Name = "[controller]_[action]")] public int BySlugAsync(string slug) => 1;
    [HttpGet("/abs"), HttpPost("~/other")] public int Absolute() => 1;
    [Route("both"), HttpGet, HttpPut] public int Both() => 1;
    [Route("any"), HttpPost("post")] public int Mixed() => 1;
    [HttpPut("put"), HttpDelete] public int Silent() => 1;
    [AcceptVerbs("GET", "POST", Route = "verbs")] public int Verbs() => 1;
    [HttpGet("[action]/{page?}"), ActionName("Renamed")] public int Named(int? page) => 1;
    [NonAction] public int Helper() => 1;
    [HttpGet("hidden")] private int Hidden() => 1;
    [HttpGet("static")] public static int Static() => 1;
}
""")
    assert app.routes(names=True) == [
        "* /api/Todo/any -> Todo.cs::TodoController.Mixed",
        "DELETE /api/Todo -> Todo.cs::TodoController.Silent",
        "GET /abs -> Todo.cs::TodoController.Absolute",
        "GET /api/Todo/Renamed/{page?} -> Todo.cs::TodoController.Named",
        "GET /api/Todo/both -> Todo.cs::TodoController.Both",
        "GET /api/Todo/verbs -> Todo.cs::TodoController.Verbs",
        "GET /api/Todo/{id:int} -> Base.cs::Base.Read",
        "GET /api/Todo/{slug} -> Todo.cs::TodoController.BySlugAsync named Todo_BySlug",
        "POST /api/Todo -> Todo.cs::TodoController.Make",
        "POST /api/Todo/post -> Todo.cs::TodoController.Mixed",
        "POST /api/Todo/verbs -> Todo.cs::TodoController.Verbs",
        "POST /other -> Todo.cs::TodoController.Absolute",
        "PUT /api/Todo/both -> Todo.cs::TodoController.Both",
        "PUT /api/Todo/put -> Todo.cs::TodoController.Silent",
    ]


def test_parts_of_a_partial_controller_share_its_route_and_guards(wire):
    app = wire("""
#- A.cs
public partial class CartController { [HttpGet("a"), ServiceFilter(typeof(Audit))] public int A() => 1; }
#- Main.cs
[Route("cart"), Authorize, Produces("application/json")]
public partial class CartController : ControllerBase { [HttpGet("b"), Throttle] public int B() => 1; }
class Audit {}
class ThrottleAttribute : ActionFilterAttribute {}
#- Program.cs
var app = WebApplication.CreateBuilder(args).Build();
app.UseMiddleware<Audit>();
app.MapGroup("/v2").MapControllers();
""")
    assert app.routes(steps=True) == [
        "GET /v2/cart/a -> A.cs::CartController.A after Audit, Authorize",
        "GET /v2/cart/b -> Main.cs::CartController.B after Audit, Authorize, Throttle",
    ]


_CONVENTIONAL = """
#- Web/Web.csproj
<Project />
#- Web/Setup/Routes.cs
static class Routes {
    public static void Add(WebApplication app) {
        app.MapAreaControllerRoute("admin", "Admin", "manage/{controller}/{action=Index}");
        app.MapControllerRoute("blog", pattern: "blog/{*slug}", defaults: new { controller = "Home", action = "Post" });
        app.MapDefaultControllerRoute();
    }
}
#- Web/Home.cs
public class HomeController : Controller {
    public int Index() => 1;
    [HttpPost] public int PostAsync() => 1;
    [Route("contact")] public int Contact() => 1;
    protected int Helper() => 1;
    public override void OnActionExecuting(ActionExecutingContext context) {}
}
[Area("Admin")] public class UsersController : Controller { public int Ban() => 1; }
#- Game/Game.csproj
<Project />
#- Game/Player.cs
public class PlayerController : MonoBehaviour { public void Jump() {} }
"""


def test_conventional_routes_come_from_the_controllers_own_project(wire):
    assert wire(_CONVENTIONAL).routes() == [
        "* / -> Web/Home.cs::HomeController.Index",
        "* /Home -> Web/Home.cs::HomeController.Index",
        "* /Home/Index/{id?} -> Web/Home.cs::HomeController.Index",
        "* /contact -> Web/Home.cs::HomeController.Contact",
        "* /manage/Users/Ban -> Web/Home.cs::UsersController.Ban",
        "POST /Home/Post/{id?} -> Web/Home.cs::HomeController.PostAsync",
        "POST /blog/{*slug} -> Web/Home.cs::HomeController.PostAsync",
    ]


def test_edited_convention_updates_the_controllers(wire):
    app = wire(_CONVENTIONAL)
    app.project.write("Web/Setup/Routes.cs", "static class Routes {}")
    app.project.write("Web/Program.cs", 'app.MapControllerRoute("all", "x/{controller}/{action}");')
    app.project.update()
    assert "* /x/Home/Index -> Web/Home.cs::HomeController.Index" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()


def test_unknown_convention_is_marked(wire):
    app = wire("""
#- Home.cs
public class HomeController : Controller { public int About() => 1; }
""")
    assert app.routes() == ["* /{?route}/Home/About -> Home.cs::HomeController.About"]


def test_token_transformer_is_known_by_its_name(wire):
    app = wire("""
#- Program.cs
services.AddMvc(o => o.Conventions.Add(new RouteTokenTransformerConvention(new SlugifyTransformer())));
#- Orders.cs
[Route("[controller]/[action]")] public class OrderController : Controller { [HttpGet] public int MyOrders() => 1; }
""")
    assert app.routes() == ["GET /order/my-orders -> Orders.cs::OrderController.MyOrders"]
