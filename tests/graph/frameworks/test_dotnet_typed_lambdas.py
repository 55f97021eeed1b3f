"""The libraries that only need types: each line's members are found through a stub."""

MODEL = """
#- M.cs
class Line { public int Count { get; set; } public string Name { get; set; } }
class Order { public string Name { get; set; } public Line Top { get; set; } public List<Line> Lines { get; set; } }
class View { public string Name { get; set; } public int Size { get; set; } }
interface IStore { Order Load(Order like); }
"""


def test_linq_options_services_json_and_dapper(check):
    check(
        MODEL
        + """
#- Use.cs
static class Own { public static IEnumerable<T> DistinctBy<T, K>(this IEnumerable<T> all, Func<T, K> key) => all; }
class Use(IOptions<View> options, UserManager<Line> users) {
  async Task Run(List<Order> orders, List<View> views, IServiceCollection services, IDbConnection db) {
    _ = orders.Join(views, o => o.Top, v => v.Size, (o, v) => v).MaxBy(v => 1).Name;
    // ^ references M.cs::Order.Top, M.cs::View.Size, M.cs::View.Name
    orders.DistinctBy(o => 1);
    // ^ calls Own.DistinctBy
    _ = options.Value.Size + (await users.FindByIdAsync("1")).Count + JsonSerializer.Deserialize<Order>("").Top;
    // ^ references M.cs::View.Size, M.cs::Line.Count, M.cs::Order, M.cs::Order.Top
    services.Configure<View>(v => v.Size = 1).AddScoped(p => p.GetRequiredService<IStore>().Load(null));
    // ^ references M.cs::View, M.cs::View.Size, M.cs::IStore
    // ^ calls M.cs::IStore.Load
    _ = (await db.QueryAsync<Line>("")).First().Count + db.Query<Order, Line, View>("", (o, l) => o.Top).First().Size;
    // ^ references M.cs::Line, M.cs::Line.Count, M.cs::Order, M.cs::View, M.cs::Order.Top, M.cs::View.Size
    _ = db.Unknown<Line>().Count + typeof(View).GetProperty("Size") + new SelectList(orders, "Top", "Size");
    // ^ references M.cs::Line, M.cs::View, M.cs::View.Size, M.cs::Order.Top
  }
}
"""
    )


def test_fluent_validation_and_automapper(check):
    check(
        MODEL
        + """
#- Use.cs
static class Rules { public static IRuleBuilder<T, string> Slug<T>(this IRuleBuilder<T, string> rule) => rule; }
class Check : AbstractValidator<Order> {
  Check() {
    RuleFor(o => o.Name).NotEmpty().Slug().When(o => o.Top != null);
    // ^ references M.cs::Order.Name, M.cs::Order.Top
    // ^ calls Rules.Slug
    RuleFor(o => o.Top).Must(l => l.Name != "").Must((o, l) => l.Count > 0);
    // ^ references M.cs::Order.Top, M.cs::Line.Name, M.cs::Line.Count
    RuleForEach(o => o.Lines).ChildRules(c => c.RuleFor(l => l.Name));
    // ^ references M.cs::Order.Lines, M.cs::Line.Name
  }
}
class Maps : Profile {
  Maps(IMapper mapper) {
    CreateMap<Order, View>()
    // ^ references M.cs::Order, M.cs::View
    // ^ likely references M.cs::Order.Name, M.cs::View.Name
      .ForMember(v => v.Size, o => o.MapFrom(s => s.Top))
      // ^ references M.cs::View.Size, M.cs::Order.Top
      .ReverseMap().ForMember("Lines", o => o.Ignore());
      // ^ references M.cs::Order.Lines
    _ = mapper.Map<View>(null).Size + mapper.Map<View, Line>(null).Name;
    // ^ references M.cs::View, M.cs::View.Size, M.cs::Line, M.cs::Line.Name
  }
}
"""
    )


def test_mocks_assertions_and_test_data(check):
    check(
        MODEL
        + """
#- Tests.cs
class Rows { public static object Small() => null; public IEnumerator<object> GetEnumerator() => null; }
class Server { public Server() {} public Task InitializeAsync() => null; }
class Tests : IClassFixture<Server> {
// ^ likely calls Server.Server, Server.InitializeAsync
  static object Small, Large;
  [MemberData("Small", MemberType = typeof(Rows)), TestCaseSource("Large"), InlineData("Small")]
  // ^ references Rows, Rows.Small, Tests.Large
  [DynamicData("Small", DynamicDataSourceType.Method), ClassData(typeof(Rows))]
  // ^ references Tests.Small, Rows
  // ^ likely calls Rows.GetEnumerator
  void Run(Mock<IStore> store, List<Line> lines) {
    store.Setup(s => s.Load(It.Is<Order>(o => o.Top == null))).Returns(new() { Name = "" });
    // ^ calls M.cs::IStore.Load, M.cs::Order
    // ^ references M.cs::Order, M.cs::Order.Top, M.cs::Order.Name
    _ = Substitute.For<IStore>().Received(1).Load(null).Lines + store.Object.Load(null).Top;
    // ^ references M.cs::IStore, M.cs::Order.Lines, M.cs::Order.Top
    _ = Assert.Single(lines).Count + Assert.IsType<View>(null).Size; lines.Should().Contain(l => l.Name == "");
    // ^ references M.cs::Line.Count, M.cs::View, M.cs::View.Size, M.cs::Line.Name
    _ = new Faker<View>().RuleFor(v => v.Size, f => f.Name).Generate(2)[0].Name;
    // ^ references M.cs::View, M.cs::View.Size, M.cs::View.Name
  }
}
"""
    )


def test_members_that_the_mvvm_toolkit_generates(check):
    check("""
#- Page.cs
class Plain { int _count; }
partial class Page : ObservableObject {
  [ObservableProperty] int _count;
  [RelayCommand] Task SaveAsync() => null;
  void Run(Plain plain) {
    Count = 1; SaveCommand.Execute(null);
    // ^ references Page._count, Page.SaveAsync
    plain.Count = 2;
    // ^ references
  }
}
""")
