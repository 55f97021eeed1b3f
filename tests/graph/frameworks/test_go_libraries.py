def test_what_go_and_its_libraries_call(wire):
    app = wire("""
#- a.go
package p
import ("database/sql/driver"; "net/http")
type T struct{}
func init() {}
func (T) String() string { return "" }
func (T) Error(code int) {}
func (T) MarshalJSON() (data []byte, err error) { return }
func (T) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
func (*T) Scan(source interface{}) error { return nil }
func (T) Value() (driver.Value, error) { return nil, nil }
func (T) SetupTest() {}
#- a_test.go
package p
import ("testing"; "github.com/stretchr/testify/suite")
type S struct{ suite.Suite }
func TestMain(m *testing.M) {}
func (s *S) SetupTest() {}
func (s *S) TestOne() {}
func (s *S) helper() {}
""")
    assert app.entry_points() == [
        "a.go::T.MarshalJSON: an encoder",
        "a.go::T.Scan: package database/sql",
        "a.go::T.ServeHTTP: package net/http",
        "a.go::T.String: package fmt",
        "a.go::T.Value: package database/sql",
        "a.go::init: Go when its package is loaded",
        "a_test.go::S.SetupTest: testify",
        "a_test.go::S.TestOne: testify",
        "a_test.go::TestMain: go test",
    ]


def test_strings_that_name_members(wire):
    app = wire("""
#- a.go
package p
import ("github.com/google/wire"; "github.com/samber/lo"; "github.com/stretchr/testify/mock")
type Fake struct{ mock.Mock }
func (f *Fake) Save() {}
type Emitter struct{}
func (Emitter) On(event string) {}
func (Emitter) Save() {}
type Form struct {
	Secret string
	Again string `validate:"required,eqfield=Secret" json:"Secret"`
}
func use(fake *Fake, emitter Emitter, forms []Form) {
	fake.On("Save", "Secret")
	fake.AssertNotCalled(nil, "Save")
	emitter.On("Save")
	wire.Struct(new(Form), "Secret")
	_ = lo.Filter(forms, nil)[0].Secret
}
""")
    assert app.uses(".Save") == ["a.go:13 -> a.go::Fake.Save", "a.go:14 -> a.go::Fake.Save"]
    assert app.uses(".Secret") == [f"a.go:{line} -> a.go::Form.Secret" for line in (10, 16, 17)]


def test_sql_leads_to_the_fields_that_hold_its_columns(wire):
    app = wire("""
#- schema.sql
CREATE TABLE users (id INT, full_name TEXT, last_ip TEXT);
#- a.go
package p
import "github.com/jmoiron/sqlx"
type User struct { Name string `db:"full_name"`; LastIP string; ID int }
type Report struct { Name string `db:"full_name"`; Count int }
func use(db *sqlx.DB, reports []Report, user User) {
	db.Select(&reports, `SELECT count(*) AS count,
		u.full_name FROM users u`)
	db.NamedExec("UPDATE t SET a = :full_name", user)
	db.Get(&user, "SELECT id FROM t WHERE full_name = 1")
	db.QueryRow("SELECT last_ip FROM users").Scan(
		&user.LastIP)
}
""")
    assert app.uses("Report.Name") == ["a.go:7 -> a.go::Report.Name"]
    assert [use.partition(" ")[0] for use in app.uses("User.Name")] == ["a.go:7", "a.go:8", "schema.sql:1"]
    assert [use.partition(" ")[0] for use in app.uses("User.LastIP")] == ["a.go:10", "a.go:11", "schema.sql:1"]
    assert app.uses("User.ID") == ["a.go:9 -> a.go::User.ID"]
    assert app.uses(".Count") == ["a.go:6 -> a.go::Report.Count"]


def test_a_table_may_have_a_structs_name_in_the_singular_or_without_its_role(wire):
    app = wire("""
#- models/user.go
package models
type User struct { Name string `db:"name"` }
#- a.go
package p
type UserRow struct { Name string `db:"name"` }
type NoteDTO struct { Body string `db:"body"` }
type Tag struct { Label string `db:"label"` }
func (Tag) TableName() string { return "labels" }
var users = "SELECT name FROM users"
var note = "SELECT body FROM note"
var notes = "SELECT body FROM notes"
var tag = "SELECT label FROM tag"
""")
    assert app.uses(".Name") == ["a.go:6 -> models/user.go::User.Name"]
    assert app.uses(".Body") == [f"a.go:{line} -> a.go::NoteDTO.Body (likely)" for line in (7, 8)]
    assert app.uses(".Label") == []


def test_a_task_or_message_reaches_its_handlers(wire):
    app = wire("""
#- names.go
package p
const Welcome = "email:welcome"
#- handlers.go
package p
type Resizer struct{}
func NewResizer() *Resizer { return &Resizer{} }
func (*Resizer) ProcessTask() {}
func onWelcome() {}
func onOrder() {}
func onPaid() {}
#- setup.go
package p
import ("github.com/hibiken/asynq"; "github.com/nats-io/nats.go"; "github.com/ThreeDotsLabs/watermill/message")
func setup(nc *nats.Conn, router *message.Router) {
	mux := asynq.NewServeMux()
	mux.HandleFunc(Welcome, onWelcome)
	mux.Handle("image:resize", NewResizer())
	nc.QueueSubscribe("orders", "workers", onOrder)
	router.AddConsumerHandler("name", "paid", nil, onPaid)
}
#- send.go
package p
import ("github.com/hibiken/asynq"; "github.com/nats-io/nats.go"; "github.com/ThreeDotsLabs/watermill/message")
func send(url string, publisher message.Publisher) {
	asynq.NewTask(Welcome, nil)
	asynq.NewTask("image:resize", nil)
	nc, _ := nats.Connect(url)
	nc.Publish("orders", nil)
	nc.Publish("paid", nil)
	publisher.Publish("paid", nil)
}
""")
    assert [use for use in app.uses() if use.startswith("send.go") and "handlers.go" in use] == [
        "send.go:4 -> handlers.go::onWelcome (likely)",
        "send.go:5 -> handlers.go::Resizer.ProcessTask (likely)",
        "send.go:7 -> handlers.go::onOrder (likely)",
        "send.go:9 -> handlers.go::onPaid (likely)",
    ]
