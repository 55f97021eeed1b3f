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
