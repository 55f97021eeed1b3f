_BOOKS = """
#- Paths.cs
public static class Paths { public const string Api = "/api/" + Version; const string Version = "v1"; }
#- Program.cs
var builder = WebApplication.CreateBuilder(args);
var app = builder.Build();
var api = app.MapGroup(Paths.Api).WithTags("x");
api.MapGroup("books").MapBooks();
api.MapShelves().RequireAuthorization().MapGet("extra", Books.List);
Books.Add(api.MapGroup("/{tenant:alpha}"));
#- Books.cs
public static class Books {
    public static RouteGroupBuilder MapBooks(this RouteGroupBuilder group) {
        group.MapGet("/", List).WithName("Books").AddEndpointFilter<Audit>();
        group.MapDelete("{id:int}", [Authorize, Tags("x")] (int id) => 1);
        return group;
    }
    public static RouteGroupBuilder MapShelves(this IEndpointRouteBuilder routes) {
        var group = routes.MapGroup("shelves").Tagged();
        group.MapPost("", List);
        return group;
    }
    public static T Tagged<T>(this T b) where T : IEndpointConventionBuilder => b.WithTags("z");
    public static void Add(IEndpointRouteBuilder routes) => routes.MapPut("x", List);
    public static int List() => 1;
}
"""


def test_groups_pass_through_extension_methods(wire):
    assert wire(_BOOKS).routes(names=True, steps=True) == [
        "DELETE /api/v1/books/{id:int} -> Books.cs::Books.MapBooks.MapDelete {id:int} handler after Authorize",
        "GET /api/v1/books -> Books.cs::Books.List named Books after Audit",
        "GET /api/v1/shelves/extra -> Books.cs::Books.List after RequireAuthorization",
        "POST /api/v1/shelves -> Books.cs::Books.List after RequireAuthorization",
        "PUT /api/v1/{tenant:alpha}/x -> Books.cs::Books.List",
    ]


def test_edited_constant_updates_the_routes(wire):
    app = wire(_BOOKS)
    app.project.write("Paths.cs", 'public static class Paths { public const string Api = "/v2"; }')
    app.project.update()
    assert "POST /v2/shelves -> Books.cs::Books.List" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()


def test_patterns_are_built_from_strings_and_loops(wire):
    app = wire("""
#- Program.cs
var app = WebApplication.Create();
foreach (var (path, number) in new[] { ("one", 1), ("two", 2) }) app.MapGet($"/n/{path}", Read);
app.MapMethods(string.Format("/{0}/{{id}}", nameof(Read)), ["PUT", HttpMethods.Patch], Read);
app.Map(Configuration["Hook"] + "/hook", Read);
app.MapHub<Chat>("/chat");
app.MapFallback(() => 1);
app.UseEndpoints(endpoints => endpoints.MapGet("/old", Read));
mapper.Map("/not/a/route", Read);
int Read() => 1;
class Chat {}
""")
    assert app.routes() == [
        "* /chat -> Program.cs::Chat",
        "* /{*path:nonfile} -> Program.cs::MapFallback handler",
        "* /{?Configuration.Hook}/hook -> Program.cs::Read",
        "GET /n/one -> Program.cs::Read",
        "GET /n/two -> Program.cs::Read",
        "GET /old -> Program.cs::Read",
        "PATCH /Read/{id} -> Program.cs::Read",
        "PUT /Read/{id} -> Program.cs::Read",
    ]


def test_own_overloads_are_followed_and_a_hidden_prefix_is_marked(wire):
    app = wire("""
#- Extensions.cs
public static class Extensions {
    static IEndpointRouteBuilder MapPut(this IEndpointRouteBuilder builder, Delegate handler, string pattern = "") {
        builder.MapPut(pattern, handler);
        return builder;
    }
    public static RouteGroupBuilder MapGroup(this WebApplication app, Group group) {
        var name = group.GetType().Name;
        return app.MapGroup($"/api/{name}").WithTags(name);
    }
}
public abstract class Group {}
#- Items.cs
public class Items : Group {
    public void Map(WebApplication app) { app.MapGroup(this).MapPut(Update, "{id}").MapPut(Update); }
    public void MapByReflection(RouteGroupBuilder group) { group.MapPut(Update, "all"); }
    int Update() => 1;
}
""")
    assert app.routes() == [
        "PUT /api/Items -> Items.cs::Items.Update",
        "PUT /api/Items/{id} -> Items.cs::Items.Update",
        "PUT /{?}/all -> Items.cs::Items.Update",
    ]
