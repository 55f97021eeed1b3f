_MVC = """
#- Web/Web.csproj
<Project />
#- Web/Program.cs
app.MapControllerRoute("default", "{controller}/{action}");
#- Web/Controllers/Cart.cs
public class CartController : Controller {
    [HttpGet] public IActionResult Show(Cart cart) => View(cart);
    [HttpPost, ActionName("Show")] public IActionResult Save() => Valid ? RedirectToAction(nameof(Show)) : View();
    [HttpGet("row", Name = "Row")] public IActionResult Row() => this.PartialView("_Row");
    [HttpPost] public IActionResult Pay(string name) => Valid ? CreatedAtRoute("Row", null) : View(name);
    [HttpGet] public IActionResult Away() => Redirect("https://example.com/row");
}
public class TotalViewComponent : ViewComponent { public IViewComponentResult Invoke() => View(); }
#- Web/Views/Cart/Show.cshtml
<partial name="_Row" /> <vc:total></vc:total>
<form asp-action="Pay"><button asp-action="Show">Save</button></form>
@* <a asp-action="Away">Old</a> *@
#- Web/Views/Shared/_Row.cshtml
@Html.ActionLink("Cart, again", "Show", "Cart") <a asp-action="Away">The controller is unknown here.</a>
#- Web/Views/Shared/Components/Total/Default.cshtml
<a asp-route="Row">Row</a> @using (Html.BeginForm("Pay", "Cart", FormMethod.Post)) {}
#- Web/Views/Shared/_Layout.cshtml
<a asp-area="Admin" asp-controller="Cart" asp-action="Away">No such area</a>
#- Web/Views/_ViewStart.cshtml
@{ Layout = "_Layout"; }
#- Other/Views/Cart/Show.cshtml
<p>Another application's view</p>
"""


def test_views_are_found_by_convention(wire):
    app = wire(_MVC)
    assert app.renders() == [
        "Web/Controllers/Cart.cs::CartController.Row -> Web/Views/Shared/_Row.cshtml",
        "Web/Controllers/Cart.cs::CartController.Save -> Web/Views/Cart/Show.cshtml",
        "Web/Controllers/Cart.cs::CartController.Show -> Web/Views/Cart/Show.cshtml",
        "Web/Controllers/Cart.cs::TotalViewComponent.Invoke -> Web/Views/Shared/Components/Total/Default.cshtml",
        "Web/Views/Cart/Show.cshtml -> Web/Views/Shared/_Row.cshtml",
        "Web/Views/Cart/Show.cshtml -> Web/Views/_ViewStart.cshtml (likely)",
        "Web/Views/_ViewStart.cshtml -> Web/Views/Shared/_Layout.cshtml",
    ]
    assert app.edges("calls") == ["Web/Views/Cart/Show.cshtml -> Web/Controllers/Cart.cs::TotalViewComponent.Invoke"]


def test_links_name_their_actions(wire):
    assert wire(_MVC).requests() == [
        "Web/Controllers/Cart.cs::CartController.Pay -> GET /row",
        "Web/Controllers/Cart.cs::CartController.Save -> GET /Cart/Show",
        "Web/Views/Cart/Show.cshtml -> POST /Cart/Pay",
        "Web/Views/Cart/Show.cshtml -> POST /Cart/Show",
        "Web/Views/Shared/Components/Total/Default.cshtml -> GET /row",
        "Web/Views/Shared/Components/Total/Default.cshtml -> POST /Cart/Pay",
        "Web/Views/Shared/_Row.cshtml -> GET /Cart/Show",
    ]


_PAGES = """
#- Pages/Orders/Edit.cshtml
@page "{id:int}"
<form method="post"><button asp-page-handler="Delete">Delete</button></form>
#- Pages/Orders/Edit.cshtml.cs
public class EditModel : PageModel {
    public void OnGet() {}
    public IActionResult OnPost() => Page();
    public async Task<IActionResult> OnPostDeleteAsync() => RedirectToPage("./Index");
    public void OnGetter() {}
}
#- Pages/Orders/Index.cshtml
@page
<a asp-page="Edit">Edit</a> <a asp-area="Admin" asp-page="/Stats">Stats</a>
#- Areas/Admin/Pages/Stats.cshtml
@page "/stats"
#- Tests/T.cs
class T { void Delete(HttpClient client) => client.PostAsync("/orders/edit/1?handler=delete", null); }
"""


def test_page_gives_its_pattern_to_its_models_handlers(wire):
    app = wire(_PAGES)
    assert app.routes() == [
        "GET /Orders -> Pages/Orders/Index.cshtml",
        "GET /Orders/Edit/{id:int} -> Pages/Orders/Edit.cshtml.cs::EditModel.OnGet",
        "GET /Orders/Index -> Pages/Orders/Index.cshtml",
        "GET /stats -> Areas/Admin/Pages/Stats.cshtml",
        "POST /Orders/Edit/{id:int} -> Pages/Orders/Edit.cshtml.cs::EditModel.OnPost",
        "POST /Orders/Edit/{id:int}?handler=Delete -> Pages/Orders/Edit.cshtml.cs::EditModel.OnPostDeleteAsync",
    ]
    assert app.requests() == [
        "Pages/Orders/Edit.cshtml -> POST /Orders/Edit/{id:int}",
        "Pages/Orders/Edit.cshtml -> POST /Orders/Edit/{id:int}?handler=Delete",
        "Pages/Orders/Edit.cshtml.cs::EditModel.OnPostDeleteAsync -> GET /Orders",
        "Pages/Orders/Edit.cshtml.cs::EditModel.OnPostDeleteAsync -> GET /Orders/Index",
        "Pages/Orders/Index.cshtml -> GET /Orders/Edit/{id:int}",
        "Pages/Orders/Index.cshtml -> GET /stats",
        "Tests/T.cs::T.Delete -> POST /Orders/Edit/{id:int}?handler=Delete (likely)",
    ]
    assert app.renders() == [
        "Pages/Orders/Edit.cshtml.cs::EditModel.OnGet -> Pages/Orders/Edit.cshtml",
        "Pages/Orders/Edit.cshtml.cs::EditModel.OnPost -> Pages/Orders/Edit.cshtml",
    ]


def test_edited_page_directive_moves_the_handlers(wire):
    app = wire(_PAGES)
    app.project.write("Pages/Orders/Edit.cshtml", '@page "/order/{handler?}"\n')
    app.project.update()
    assert "POST /order/Delete -> Pages/Orders/Edit.cshtml.cs::EditModel.OnPostDeleteAsync" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()


def test_blazor_component_is_a_page(wire):
    app = wire("""
#- Pages/Item.razor
@page "/item/{id:int}"
@attribute [Authorize]
<Price /> <a href="cart">Cart</a>
@code { List<Cart> carts; }
#- Pages/Cart.razor
@page "/cart"
@code { void Open(int id) => Navigation.NavigateTo($"item/{id}"); }
#- Shared/Price.razor
<p>1</p>
""")
    assert app.routes(steps=True) == [
        "GET /cart -> Pages/Cart.razor",
        "GET /item/{id:int} -> Pages/Item.razor after Authorize",
    ]
    assert app.requests() == ["Pages/Cart.razor -> GET /item/{id:int}", "Pages/Item.razor -> GET /cart"]
    assert app.renders() == ["Pages/Item.razor -> Shared/Price.razor (likely)"]
