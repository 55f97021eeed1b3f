MODEL = """
#- M.cs
namespace Shop;
class Tag { public string Name { get; set; } public Line Line { get; set; } }
class Line { public int OrderId { get; set; } public Order Order { get; set; } public Tag Tag { get; set; } }
class Address { public string City { get; set; } }
class Order {
  int _total;
  public string Name { get; set; }
  public Address Home { get; set; }
  public List<Line> Lines { get; set; }
}
class Db : DbContext { public DbSet<Order> Orders { get; set; } }
"""


def test_queries_have_types(check):
    check(
        MODEL
        + """
#- Use.cs
namespace Shop;
static class Paging { public static Task<List<T>> Page<T>(this IQueryable<T> all) => null; }
class Use(Db db) {
  async Task Run() {
    var order = await db.Orders.AsNoTracking()
      .Include(o => o.Lines).ThenInclude(l => l.Tag).ThenInclude(t => t.Name)
      // ^ references M.cs::Order.Lines, M.cs::Line.Tag, M.cs::Tag.Name
      .Include("Lines.Order.Missing").Where(o => EF.Property<int>(o, "_total") > 0)
      // ^ references M.cs::Order.Lines, M.cs::Line.Order, M.cs::Order._total
      .SingleOrDefaultAsync(o => o.Name == "Lines");
      // ^ references M.cs::Order.Name
    _ = order.Home + (await db.Set<Tag>().FindAsync(1)).Name;
    // ^ references M.cs::Order.Home, M.cs::Tag, M.cs::Tag.Name
    _ = (await db.Orders.Select(o => o.Home).OrderBy(a => 1).Page())[0].City;
    // ^ references M.cs::Db.Orders, M.cs::Order.Home, M.cs::Address.City
    // ^ calls Paging.Page
    await db.Set<Line>().ExecuteUpdateAsync(s => s.SetProperty(l => l.OrderId, l => l.Tag));
    // ^ references M.cs::Line, M.cs::Line.OrderId, M.cs::Line.Tag
    db.Entry(order).Property("Name"); db.Entry(order).Collection(o => o.Lines); other.Include("Home");
    // ^ references M.cs::Order.Name, M.cs::Order.Lines
  }
}
class Recent : Specification<Order> { Recent() { Query.Where(o => o.Name != null).Include(o => o.Home); } }
// ^ references M.cs::Order, M.cs::Order.Name, M.cs::Order.Home
"""
    )


def test_configuration_attributes_and_snapshots_name_members(check):
    check(
        MODEL
        + """
#- Config.cs
namespace Shop;
[Index("Code", Name = "Owner")]
// ^ references Note.Code
class Note {
  public int Code { get; set; }
  [ForeignKey("Code"), InverseProperty("Lines")]
  // ^ references Note.Code, M.cs::Order.Lines
  public Order Owner { get; set; }
  [ForeignKey("OrderId")] public List<Line> Lines { get; set; }
  // ^ references M.cs::Line, M.cs::Line.OrderId
}
class Config : IEntityTypeConfiguration<Order> {
  public void Configure(EntityTypeBuilder<Order> b) {
    b.Property<int>("_total").HasColumnName("Name"); b.Property<int>("Shadow").HasComment("Home");
    // ^ references M.cs::Order._total
    b.HasMany(o => o.Lines).WithOne(l => l.Order).IsRequired().HasForeignKey(l => l.OrderId);
    // ^ references M.cs::Order.Lines, M.cs::Line.Order, M.cs::Line.OrderId
    b.OwnsOne(o => o.Home, a => a.Property(x => x.City)).HasIndex(o => new { o.Name });
    // ^ references M.cs::Order.Home, M.cs::Address.City, M.cs::Order.Name
  }
  void Build(ModelBuilder model) {
    model.Entity<Tag>().HasOne(t => t.Line).WithOne("Tag").HasForeignKey<Line>(l => l.OrderId);
    // ^ references M.cs::Tag, M.cs::Tag.Line, M.cs::Line.Tag, M.cs::Line, M.cs::Line.OrderId
    model.Entity("Shop.Line", b => {
    // ^ references M.cs::Line
      b.Property<int>("OrderId");
      // ^ references M.cs::Line.OrderId
      b.HasOne("Shop.Order", "Order").WithMany("Lines").HasForeignKey("OrderId");
      // ^ references M.cs::Order, M.cs::Line.Order, M.cs::Order.Lines, M.cs::Line.OrderId
      b.HasData(new {
        OrderId = 1 });
        // ^ references M.cs::Line.OrderId
    });
    model.Entity("Shop.Gone", b => b.Property<int>("Name"));
    // ^ references
  }
}
"""
    )


TABLES = """
#- Config.cs
namespace Shop;
[Table("people")] class Person { [Column("full_name")] public string Name { get; set; } }
class Config {
  void Build(ModelBuilder model) {
    model.Entity<Tag>().ToTable("labels").Property(t => t.Name).IsRequired().HasColumnName("title");
  }
}
#- Migrations/1_Start.cs
class Start : Migration {
  void Up(MigrationBuilder m) {
    m.CreateTable(
      name: "Orders",
      columns: table => new {
        Name = table.Column<string>(),
        Lines = table.Column<int>() });
    m.RenameColumn(name: "old", table: "labels",
      newName: "title");
    m.Sql("UPDATE people SET full_name = 'a'");
    m.CreateIndex(name: "Name", table: "Other", column: "Name");
  }
}
#- Migrations/1_Start.Designer.cs
class Frozen { void BuildTargetModel(ModelBuilder m) => m.Entity("Shop.Order", b => b.Property<int>("Name")); }
"""


def test_migrations_and_sql_use_the_entities_tables(wire):
    assert [use for use in wire(MODEL + TABLES).uses() if use.startswith("Migrations/")] == [
        "Migrations/1_Start.cs:4 -> M.cs::Order",
        "Migrations/1_Start.cs:6 -> M.cs::Order.Name",
        "Migrations/1_Start.cs:8 -> M.cs::Tag",
        "Migrations/1_Start.cs:9 -> M.cs::Tag.Name",
        "Migrations/1_Start.cs:10 -> Config.cs::Person",
        "Migrations/1_Start.cs:10 -> Config.cs::Person.Name",
    ]


def test_renaming_a_property_updates_its_columns_as_a_rebuild_would(project, wire):
    app = wire(MODEL + TABLES)
    assert app.uses("Order.Name") == ["Migrations/1_Start.cs:6 -> M.cs::Order.Name"]
    project.write("M.cs", MODEL.partition(".cs\n")[2].replace("  public string Name", "  public string Title"))
    assert app.uses("Order.Title") == []
    assert project.dump() == project.rebuilt().dump()
