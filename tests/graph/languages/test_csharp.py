def test_using_chooses_between_classes_of_one_name(check):
    check("""
#- A.cs
namespace X.A { class Cfg { public static void Load() {} } }
#- B.cs
namespace X.B;
class Cfg { public static void Load() {} }
class Sku { public static Sku Parse(string s) => null; }
#- Main.cs
using X.B;
// ^ imports B.cs
using Old = X.A.Cfg;
class Main {
  void Run(string s) {
    Cfg.Load();
    // ^ calls B.cs::Cfg.Load
    Old.Load();
    // ^ calls A.cs::Cfg.Load
    Guid.Parse(s);
    // ^ nothing
  }
}
#- App/Usings.cs
global using X.A;
#- App/Inner/Main.cs
class Other { void Run() => Cfg.Load(); }
// ^ calls A.cs::Cfg.Load
""")


def test_members_under_both_branches_of_a_conditional(project):
    project.write("A.cs", "class A {\n#if NET\n  void New() {}\n#else\n  void Old() {}\n#endif\n}\n")
    assert list(project.symbols()) == ["A.cs", "A.cs::A", "A.cs::A.New", "A.cs::A.Old"]


def test_partial_classes_extension_methods_and_lambdas(check):
    check("""
#- Form.cs
namespace App;
partial class Form : IView { Mailer Mailer { get; } public void Show() => Layout(); }
// ^ calls Form.Designer.cs::Form.Layout
// ^ overrides IView.Show
interface IView { void Show(); }
class Mailer { public void Send() {} public Task<List<Mailer>> All() => null; }
#- Form.Designer.cs
namespace App;
partial class Form {
  async void Layout() {
    Mailer?.Send(); this.Hide(); "a".Shout();
    // ^ calls Form.cs::Mailer.Send, Extras.Hide, Extras.Shout
    (await Mailer.All()).Where(m => m != null).ToList().ForEach(m => m.Send());
    // ^ calls Form.cs::Mailer.All, Form.cs::Mailer.Send
    Mailer.Hide();
    // ^ nothing
  }
}
static class Extras {
  public static void Hide(this IView view) {}
  public static void Shout(this string text) {}
}
""")


def test_overloads_generics_and_shadowing(check):
    check("""
#- A.cs
class Box { public void Open() {} }
class Box<T> { public T Get() => default; public void Add(T item) {} public void Add(object o) {}
  void Fill(T item) => Add(item); }
  // ^ calls Box.Add(T)
class A {
  A(int n = 0) {}
  void F(int a) => F(a, 0);
  // ^ calls A.F(int,int)
  void F(int a, int b) {}
  T Find<T>() => default;
  void Log() {}
  void Use(Box<Box> boxes, Action Log, Dictionary<string, Box> table) {
    boxes.Get().Open(); Find<Box>().Open();
    // ^ calls Box.Get, Box.Open, A.Find
    if (table.TryGetValue("a", out var found)) found.Open();
    // ^ calls Box.Open
    A other = new();
    // ^ calls A.A
    Log();
    // ^ nothing
  }
}
""")


def test_extension_of_one_external_type_is_not_exact_for_another(check):
    check("""
#- A.cs
static class Ex {
  public static void Add(this IServiceCollection s) {}
  public static void AddMailer(this IServiceCollection s) {}
  static void Use(IServiceCollection services, ArrayList list, WebApplicationBuilder builder) {
    services.Add();
    // ^ calls Ex.Add
    list.Add();
    // ^ possibly calls Ex.Add
    builder.Services.AddMailer();
    // ^ likely calls Ex.AddMailer
  }
}
""")


def test_primary_constructor_parameters_reach_every_part(check):
    check("""
#- A.cs
class Repo { public void Save() {} }
class Cache { public void Save() {} }
partial class Desk(Repo repo, Repo store) {}
#- B.cs
partial class Desk {
  Cache store;
  void Close() { repo.Save(); }
  // ^ calls A.cs::Repo.Save
  void Keep() { store.Save(); }
  // ^ calls A.cs::Cache.Save
}
class Corner(Cache repo) : Desk(null, null) { void Close() { repo.Save(); } }
// ^ calls A.cs::Cache.Save
""")


def test_file_local_type_is_hidden_from_other_files(check):
    check("""
#- A.cs
file class Path { public static void Combine() {} }
class A { void F() { Path.Combine(); } }
// ^ calls Path.Combine
#- B.cs
class B { void F() { Path.Combine(); } }
// ^ nothing
""")


def test_calls_in_a_dropped_conditional_branch_are_possible(check):
    check("""
#- A.cs
class A {
  bool New() => true;
  bool Old() => true;
  void F() {
#if NET
    if (New()) {
    // ^ calls A.New
#else
    if (Old()) {
    // ^ possibly calls A.Old
#endif
    }
  }
}
""")


SHOP = """
#- Shop.cs
class Address { public string City { get; set; } public string Name { get; set; } }
class Line { public int Count { get; set; } public Address To { get; set; } }
interface INamed { string Name { get; } }
class Order : INamed {
  public string Name { get; set; }
  // ^ overrides INamed.Name
  public Address Home { get; set; }
  public List<Line> Lines { get; set; }
  public Dictionary<string, Line> ByCode { get; set; }
}
record Quote(int Net, Address To);
class CacheAttribute : Attribute { public string Name { get; set; } }
"""


def test_initializers_and_named_arguments_use_the_members_of_the_expected_type(check):
    check(
        SHOP
        + """
#- Use.cs
class Use {
  string Name, City;
  [Cache(Name = "a"), Display(City = "b")]
  // ^ references Shop.cs::CacheAttribute, Shop.cs::CacheAttribute.Name
  async Task<Order> Make() {
    return new() {
      Home = { Name = "a" },
      // ^ references Shop.cs::Order.Home, Shop.cs::Address.Name
      Lines = [new() { To = new() { City = "b" } }],
      // ^ references Shop.cs::Order.Lines, Shop.cs::Line.To, Shop.cs::Address.City
      ByCode = { ["a"] = new() { Count = 1 }, { "b", new() { To = null } } },
      // ^ references Shop.cs::Order.ByCode, Shop.cs::Line.Count, Shop.cs::Line.To
    };
  }
  IEnumerable<Line> Each(int n) { yield return n switch { 1 => new() { Count = 1 }, _ => null }; }
  // ^ references Shop.cs::Line, Shop.cs::Line.Count
  Quote Price(Quote old) => old ?? new(
    Net: 1,
    // ^ references Shop.cs::Quote.Net
    To: (old with { To = new() { Name = nameof(Order.Lines) } }).To);
    // ^ references Shop.cs::Quote.To, Shop.cs::Address.Name, Shop.cs::Order, Shop.cs::Order.Lines
  object Other() => Send(Name: 1, new Outside { City = 2 });
  // ^ references
}
"""
    )


def test_patterns_queries_and_anonymous_types_have_types(check):
    check(
        SHOP
        + """
#- Use.cs
class Use {
  string Name;
  void Run(Order order, object any, Quote quote, IQueryable<Order> all, (Line First, int N) pair) {
    _ = order switch { { Home.Name: "a", Lines: [{ To: { City: var city } to }] } => to, _ => null };
    // ^ references Shop.cs::Order.Home, Shop.cs::Address.Name, Shop.cs::Order.Lines, Shop.cs::Line.To
    // ^ references Shop.cs::Address.City
    _ = any is Line and not { Count: 0 } || quote is (_, { Name: "b" });
    // ^ references Shop.cs::Line, Shop.cs::Line.Count, Shop.cs::Address.Name
    var (_, target) = quote; _ = target.City + pair.First.Count;
    // ^ references Shop.cs::Address.City, Shop.cs::Line.Count
    var rows = all.Select(o => new { o.Name, Where = o.Home });
    _ = rows.Where(row => row.Name == row.Where.City);
    // ^ references Shop.cs::Order.Name, Shop.cs::Address.City
    var groups = from o in all from l in o.Lines group l by o.Home into g
      select new { Town = g.Key.City, Sum = g.Sum(l => l.Count), Top = g.First() };
      // ^ references Shop.cs::Address.City, Shop.cs::Line.Count
    _ = groups.First().Top.To;
    // ^ references Shop.cs::Line.To
    _ = order.Lines.Count(l => l.To != null) + all.SelectMany(o => o.Lines, (o, l) => l.To).First().Name;
    // ^ references Shop.cs::Order.Lines, Shop.cs::Line.To, Shop.cs::Address.Name
    Find(o => o.Home == null);
    // ^ references Shop.cs::Order.Home
  }
  void Find(Expression<Func<Order, bool>> filter) {}
}
"""
    )


def test_what_the_language_calls(check):
    check("""
#- Money.cs
class Money {
  public static Money operator +(Money a, Money b) => a;
  public static Money operator *(int n, Money b) => b;
  public static Money operator -(Money a) => a;
  public static bool operator ==(Money a, Money b) => true;
  public void operator -=(Money b) {}
  public static implicit operator Money(int n) => null;
  public static explicit operator string(Money a) => "";
  public void Deconstruct(out int units, out Purse purse) {}
}
class Result<T> { public static implicit operator Result<T>(T value) => null; }
class Purse {
  public Money this[int i] => null;
  public Money this[string code] => null;
  public void Add(Money money) {}
  public Cursor GetEnumerator() => null;
  public void Dispose() {}
  void Dispose(bool all) {}
  public ValueTask DisposeAsync() => default;
}
class Cursor { public bool MoveNext() => true; public Money Current { get; } }
#- Use.cs
class Use {
  async Task<Result<Money>> Run(Money a, Money b, Purse purse, int n) {
    _ = 2 * -a == b;
    // ^ references Money.cs::Money.operator *, Money.cs::Money.operator -, Money.cs::Money.operator ==
    a += b; a -= b;
    // ^ references Money.cs::Money.operator +, Money.cs::Money.operator -=
    _ = "sum" + a + (n * 2) + ((object)a == b);
    // ^ references
    a = n; _ = (string)b;
    // ^ references Money.cs::Money.operator Money, Money.cs::Money.operator string
    purse.Add(5);
    // ^ references Money.cs::Money.operator Money
    purse.Add(a); _ = purse?["eur"];
    // ^ references Money.cs::Purse.this[](string)
    using (purse) {}
    // ^ references Money.cs::Purse.Dispose()
    await using var other = new Purse { a };
    // ^ references Money.cs::Purse.DisposeAsync, Money.cs::Purse.Add
    foreach (var (units, owner) in purse) owner.Add(a);
    // ^ references Money.cs::Purse.GetEnumerator, Money.cs::Cursor.MoveNext, Money.cs::Cursor.Current
    // ^ references Money.cs::Money.Deconstruct
    // ^ calls Money.cs::Purse.Add
    return a;
    // ^ references Money.cs::Result.operator Result<T>
  }
}
""")


def test_csharp_15_parses_whole(project, check):
    check("""
#- Pen.cs
public closed record class Tool;
public partial class Pen {
  public partial Pen(int width);
  public void Lift() {}
  public Pen Spare { get { field.Lift(); return field; } set => field = value; }
  // ^ calls Pen.Lift
}
public partial class Pen { public partial Pen(int width) {} }
public union Item(Pen, Tool) { public void Drop() {} }
public static class PenTools {
  extension(Pen pen) {
    public void Park() { pen.Lift(); }
    // ^ calls Pen.Lift
    public Pen Twin => pen;
    public Pen this[int n] => pen;
    public static Pen Make() => null;
    public static Pen operator +(Pen a, Pen b) => a;
  }
  extension<T>(IEnumerable<T> all) { public T Second => default; public T Pick() => default; }
  extension(HttpContext context) { public Pen Pen => null; }
}
#- run.cs
#!/usr/bin/env dotnet
#:package Spectre.Console@0.49
delegate void Edit(ref Pen pen);
class Desk {
  int outer;
  void Tidy(Pen pen, Item item, HttpContext context, List<int> numbers) {
    pen.Park(); PenTools.Park(Pen.Make()); item.Drop();
    // ^ calls Pen.cs::PenTools.Park, Pen.cs::PenTools.Make, Pen.cs::Item.Drop
    pen?.Spare = pen.Twin + pen[0] + context.Pen;
    // ^ references Pen.cs::Pen.Spare, Pen.cs::PenTools.Twin, Pen.cs::PenTools.this[], Pen.cs::PenTools.operator +
    // ^ references Pen.cs::PenTools.Pen
    List<Pen> pens = [with(capacity: 2), new(1)];
    // ^ calls Pen.cs::Pen.Pen#2
    pens.Second.Lift(); pens.Pick().Park();
    // ^ calls Pen.cs::Pen.Lift, Pen.cs::PenTools.Pick, Pen.cs::PenTools.Park
    Edit edit = (ref p) => p.Lift();
    // ^ calls Pen.cs::Pen.Lift
    outer: while (true) { _ = nameof(List<>) + numbers.Twin; break outer; }
    // ^ references
  }
}
""")
    assert not project.index().data["partly_parsed"]


def test_method_groups_implicit_usings_and_guesses_about_external_values(check):
    check("""
#- App.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>
#- Bus.cs
namespace Microsoft.Extensions.DependencyInjection;
class Bus { public int Count; public void Open() {} }
static class Extras {
  public static void AddAuthToken(this IHttpClientBuilder builder) {}
  public static void EmptyBasketItems(this IGuardClause guard) {}
  public static void NegativeTotal(this IGuardClause guard) {}
  public static void Add(this IHttpClientBuilder builder) {}
}
#- Use.cs
using Line = Microsoft.Extensions.DependencyInjection.Bus;
// ^ references Bus.cs::Bus
class Use {
  void Show(int n) {} void Show(Bus bus) {}
  Task With(Func<Bus, Task> f) => null; Task<T> With<T>(Func<Bus, Task<T>> f) => null;
  async void Run(List<Bus> all, Bus bus, IServices services) {
    all.ForEach(Show);
    // ^ references Use.Show(Bus)
    services.AddClient(bus).AddAuthToken(); Guard.Against.NegativeTotal(); Guard.EmptyBasketItems();
    // ^ likely calls Bus.cs::Extras.AddAuthToken, Bus.cs::Extras.NegativeTotal
    (await services.GetItemAsync<Bus>()).Open();
    // ^ likely calls Bus.cs::Bus.Open
    _ = services.GetAll<Bus>().Count;
    // ^ references Bus.cs::Bus
    _ = (await With(b => Task.FromResult(b))).Count;
    // ^ references Bus.cs::Bus.Count
  }
}
""")


def test_a_property_named_after_its_type(check):
    check("""
#- Order.cs
enum Status { Paid }
class Buyer { public string Name; public Buyer(string name) {} }
class Order {
  public Status Status { get; set; }
  // ^ references Status
  public Buyer Buyer { get; set; }
  bool Same(List<Buyer> all, Buyer? other) => true;
  // ^ references Buyer
  object Paid() => Status.Paid;
  // ^ references Status, Status.Paid
  object Name() => new Buyer(
    name: Buyer.Name + nameof(Show));
    // ^ references Order.Buyer, Buyer.Name
    // ^ likely references Order.Show(), Order.Show(int)
  void Show() {} void Show(int n) {}
}
""")


def test_a_lambdas_parameters_choose_among_the_forms_of_group_by(check):
    check("""
#- A.cs
class Shelf { public string Name; }
class Book { public string Name; public Shelf Shelf; }
class Report {
    void Run(List<Book> books) {
        books.GroupBy(b => b.Shelf,
            (k, g) => k.Name);
            // ^ references Shelf.Name
        books.GroupBy(b => b.Shelf,
            b => b.Name);
            // ^ references Book.Name
    }
}
""")
