MODELS = """
#- go.mod
module shop
#- model/model.go
package model
import "gorm.io/gorm"
type Base struct { ID uint `gorm:"primaryKey"` }
type Address struct { City string }
type User struct {
	Base
	Email string `gorm:"column:mail"`
	APIKey string
	Draft string `gorm:"-"`
	Home Address `gorm:"embedded;embeddedPrefix:home_"`
	Orders []Order `gorm:"foreignKey:BuyerID;references:ID"`
}
type Order struct {
	gorm.Model
	BuyerID uint
	Buyer User `gorm:"foreignKey:BuyerID"`
	Total int
	Items []*Item
}
type Item struct { Sku string; Total int }
const orders = "purchases"
func (Order) TableName() string { return orders }
func (o *Order) BeforeSave(tx *gorm.DB) error { return nil }
func (o *Order) AfterDelete(tx *gorm.DB) error { return nil }
#- store.go
package shop
import ("gorm.io/gorm"; "gorm.io/gorm/clause"; "shop/model")
type Store struct { db *gorm.DB }
"""


def query(body):
    """The body starts on line 3 of query.go."""
    return f'{MODELS}#- query.go\npackage shop\nimport ("gorm.io/gorm"; "gorm.io/gorm/clause"; "shop/model"){body}'


def field_uses(app, path="query.go"):
    uses = [use.replace("model/model.go::", "") for use in app.uses() if use.startswith(path) and "model.go::" in use]
    return [use.removeprefix(f"{path}:") for use in uses if "." in use.partition(" -> ")[2]]


def test_strings_name_the_fields_of_the_chains_model(wire):
    app = wire(
        query("""
func (s Store) Read(ctx any, users []model.User, one *model.Order, other Builder) {
	s.db.Where("mail = ? AND draft = 'api_key'", "id").
		Order("api_key desc, home_city").Find(&users)
	s.db.Model(&model.Order{}).Select("Total", "buyer_id").Scan(&users)
	s.db.First(one, "total > (SELECT max(buyer_id) FROM x)")
	s.db.Preload("Orders.Items", func(db *gorm.DB) *gorm.DB {
		return db.Order("total")
	}).Find(&users)
	s.db.Joins("Buyer").Where(`"Buyer".mail = ?`).Take(one)
	s.db.Model(one).Order("total").Association("Items")
	found, _ := gorm.G[model.Item](s.db).Where("sku = ?").First(ctx)
	_ = found.Total
	other.Where("mail = ?").Find(&users)
}
type Builder interface { Where(string) Builder; Find(any) }
""")
    )
    assert field_uses(app) == [
        "4 -> User.Email",
        "5 -> Address.City",
        "5 -> User.APIKey",
        "6 -> Order.BuyerID",
        "6 -> Order.Total",
        "7 -> Order.Total",
        "8 -> Order.Items",
        "8 -> User.Orders",
        "9 -> Item.Total",
        "11 -> Order.Buyer",
        "11 -> User.Email",
        "12 -> Item.Total",
        "12 -> Order.Items",
        "13 -> Item.Sku",
        "14 -> Item.Total",
    ]
    assert field_uses(app, "model/model.go") == ["11 -> Base.ID", "11 -> Order.BuyerID", "16 -> Order.BuyerID"]


def test_a_query_that_is_built_in_steps(wire):
    app = wire(
        query("""
func (s Store) Search(items []model.Item, users []model.User) {
	q := s.db.Where("sku = ?")
	if true { q = q.Order("total") }
	q.Find(&items)
	byUser := s.db.Model(&model.User{})
	byUser.Where("id = ?").Pluck("mail", &items)
	keyed(s.db.Where("id > 1")).Find(&users)
	s.db.Table("purchases p").Joins("JOIN users u ON u.id = p.buyer_id").
		Where("total > 1").Find(&items)
}
func keyed(db *gorm.DB) *gorm.DB { return db.Where("api_key IS NOT NULL") }
""")
    )
    assert field_uses(app) == [
        "4 -> Item.Sku",
        "5 -> Item.Total",
        "8 -> Base.ID",
        "8 -> User.Email",
        "9 -> Base.ID",
        "10 -> Base.ID",
        "10 -> Order.BuyerID",
        "11 -> Order.Total",
        "13 -> User.APIKey (likely)",
    ]


def test_writes_name_columns_and_run_hooks(wire, project):
    app = wire(
        query("""
func (s Store) Write(order *model.Order, user model.User) {
	s.db.Model(order).UpdateColumn("total", "buyer_id")
	s.db.Save(order)
	s.db.Delete(&model.Order{}, 1)
	changes := map[string]any{
		"mail": "id",
	}
	changes["api_key"] = 1
	s.db.Model(&user).Updates(changes)
	s.db.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns([]string{"mail"})}).Create(&user)
	s.db.Migrator().DropColumn(&user, "APIKey")
	s.db.AutoMigrate(&model.Item{}, &user)
	s.db.Exec("UPDATE items SET sku = 1")
}
""")
    )
    assert field_uses(app) == [
        "4 -> Order.Total",
        "5 -> Order.BeforeSave (likely)",
        "6 -> Order.AfterDelete (likely)",
        "8 -> User.Email",
        "10 -> User.APIKey",
        "12 -> User.Email",
        "13 -> User.APIKey",
        "15 -> Item.Sku",
    ]
    assert [line.partition("::")[2] for line in app.entry_points()] == [
        "Order.AfterDelete: GORM",
        "Order.BeforeSave: GORM",
        "Order.TableName: GORM",
    ]
    project.write("model/model.go", (project.root / "model/model.go").read_text().replace("column:mail", "column:m"))
    project.update()
    assert app.uses("User.Email") == []
    assert project.dump() == project.rebuilt().dump()
