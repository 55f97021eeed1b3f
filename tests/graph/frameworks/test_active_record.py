import pytest

SCHEMA = """
#- db/schema.rb
ActiveRecord::Schema[8.0].define(version: 1) do
  create_table "stories" do |t|
    t.string "title"
    t.integer "state"
    t.index ["title"]
  end
  create_table "people" do |t|
    t.string "email"
    t.string "title"
  end
end
"""
DUMP = """
#- db/structure.sql
CREATE TABLE public.stories (
    title character varying(80) DEFAULT 'a, b c',
    state integer,
    CONSTRAINT positive CHECK ((state > 0))
);
CREATE TABLE "people" ("email" varchar, "title" varchar);
"""
MODELS = """
#- app/models/application_record.rb
class ApplicationRecord < ActiveRecord::Base
  primary_abstract_class
end
#- app/models/person.rb
class Person < ApplicationRecord
  has_many :stories
  has_many :editors, through: :stories, source: :author
  def greet; end
end
#- app/models/story.rb
class Story < ApplicationRecord
  belongs_to :author, class_name: "Person"
  enum :state, {draft: 0, live: 1}, prefix: true
  scope :recent, -> { order(:title) }
  def self.best = recent.first
  def publish; end
end
"""


def lines(app, target, path="use.rb"):
    return [use.partition(":")[2].replace("app/models/", "") for use in app.uses(target) if use.startswith(path)]


def test_queries_associations_scopes_and_enums_have_types(wire):
    app = wire(f"""{SCHEMA}{MODELS}
#- use.rb
Story.where(id: 1).recent.state_live.each(&:publish)
Person.find(1).stories.best.build_author.greet
Person.first.editors.find_each {{ |editor| editor.greet }}
Story.first.state_draft?
Story.pluck(:id).first.publish
""")
    assert [use for use in lines(app, "") if "." in use.rpartition("::")[2]] == [
        "1 -> story.rb::Story.publish (likely)",
        "1 -> story.rb::Story.recent",
        "1 -> story.rb::Story.state_live",
        "2 -> person.rb::Person.greet (likely)",
        "2 -> person.rb::Person.stories",
        "2 -> story.rb::Story.author (likely)",
        "2 -> story.rb::Story.best",
        "3 -> person.rb::Person.editors",
        "3 -> person.rb::Person.greet (likely)",
        "4 -> story.rb::Story.state_draft",
        "5 -> story.rb::Story.publish (possible)",
    ]


@pytest.mark.parametrize("schema", [SCHEMA, DUMP], ids=["ruby", "sql"])
def test_columns_are_used_by_attributes_queries_and_parameters(wire, schema):
    app = wire(f"""{schema}{MODELS}
#- use.rb
Story.first.title_changed?
Story.find_by(title: "a")
Person.joins(:stories).where(stories: {{title: "a"}})
Story.where("lower(title) = 'state'")
Story.create!(title: "a")
params.require(:story).permit(:title)
params.expect(story: [:title])
Story.find_by_title("a")
Person.where(title: "a").order(:title).first.title
Other.new(title: "a")
""")
    assert [use.partition(" ")[0] for use in lines(app, "stories.title")] == list("12345678")
    assert [use.partition(" ")[0] for use in lines(app, "people.title")] == ["9"]
    assert not lines(app, "stories.state")


def test_migrations_use_the_schema_or_else_declare_its_columns(wire):
    app = wire(f"""{SCHEMA}{MODELS}
#- db/migrate/1_change.rb
class Change < ActiveRecord::Migration[8.0]
  def change
    add_index :people, [:email, :title]
    create_table :tags do |t|
      t.string :label
    end
  end
end
#- app/models/tag.rb
class Tag < ApplicationRecord
  def self.named = where(label: "a")
end
""")
    assert app.uses("people.email") == ["db/migrate/1_change.rb:3 -> db/schema.rb::people.email"]
    assert app.uses("tags.label") == ["app/models/tag.rb:2 -> db/migrate/1_change.rb::tags.label"]
    assert app.entry_points() == ["db/migrate/1_change.rb::Change.change: Active Record's migrations"]


def test_saving_runs_the_callbacks_of_its_event(wire):
    app = wire("""
#- app/models/order.rb
class Order < ApplicationRecord
  include Audited
  after_commit :ping, on: :create, unless: :quiet?
  validates :code, sku: true
  def ping; end
  def quiet?; end
end
#- app/models/concerns/audited.rb
module Audited
  extend ActiveSupport::Concern
  included { before_destroy :audit }
  def audit; end
end
#- app/validators/sku_validator.rb
class SkuValidator < ActiveModel::EachValidator
  def validate_each(record, name, value); end
end
#- use.rb
Order.create!
Order.new.destroy
Order.new.update(code: 1)
""")
    assert lines(app, "ping") + lines(app, "audit") == [
        "1 -> order.rb::Order.ping (likely)",
        "2 -> concerns/audited.rb::Audited.audit (likely)",
    ]
    assert lines(app, "quiet?", "app") == ["3 -> order.rb::Order.quiet?"]
    assert lines(app, "validate_each", "app") == ["4 -> app/validators/sku_validator.rb::SkuValidator.validate_each"]


def test_jobs_and_mailers_are_called_through_their_classes(wire):
    app = wire("""
#- jobs.rb
class PingJob < ActiveJob::Base
  def perform(id); end
end
class SyncWorker
  include Sidekiq::Job
  def perform; end
end
class NoteMailer < ActionMailer::Base
  def sent; end
end
#- config/recurring.yml
production:
  ping:
    class: PingJob
#- use.rb
PingJob.set(wait: 1).perform_later(1)
SyncWorker.perform_in(5)
NoteMailer.with(a: 1).sent.deliver_later
""")
    assert app.uses("perform") + app.uses("sent") == [
        "config/recurring.yml:3 -> jobs.rb::PingJob.perform",
        "use.rb:1 -> jobs.rb::PingJob.perform",
        "use.rb:2 -> jobs.rb::SyncWorker.perform",
        "use.rb:3 -> jobs.rb::NoteMailer.sent",
    ]
    assert app.entry_points() == ["jobs.rb::PingJob.perform: Active Job", "jobs.rb::SyncWorker.perform: Sidekiq"]


def test_fixtures_give_records_and_name_columns(wire):
    app = wire(f"""{SCHEMA}{MODELS}
#- test/fixtures/people.yml
ann:
  email: ann@example.com
#- test/person_test.rb
class PersonTest < ActiveSupport::TestCase
  test("greets") {{ people(:ann).greet }}
end
""")
    assert app.uses("greet") == ["test/person_test.rb:2 -> app/models/person.rb::Person.greet (likely)"]
    assert app.uses("email") == ["test/fixtures/people.yml:2 -> db/schema.rb::people.email (likely)"]


def test_factories_make_their_classes_and_set_columns(wire):
    app = wire(f"""{SCHEMA}{MODELS}
#- spec/factories/people.rb
FactoryBot.define do
  factory :writer, class: "Person" do
    sequence(:email) {{ |n| n }}
    transient {{ title {{ "Dr" }} }}
    factory(:chief) {{ trait(:titled) {{ title {{ "Chief" }} }} }}
  end
end
#- spec/person_spec.rb
RSpec.describe("a chief") {{ it("greets") {{ create(:chief, email: "a").greet }} }}
""")
    assert [use for name in ("greet", "email", "people.title") for use in app.uses(name)] == [
        "spec/person_spec.rb:1 -> app/models/person.rb::Person.greet (likely)",
        "spec/factories/people.rb:3 -> db/schema.rb::people.email (likely)",
        "spec/person_spec.rb:1 -> db/schema.rb::people.email (likely)",
        "spec/factories/people.rb:5 -> db/schema.rb::people.title (likely)",
    ]


def test_concerns_add_scopes_associations_and_macros(wire):
    app = wire(f"""{MODELS}
#- app/models/concerns/listed.rb
module Listed
  extend ActiveSupport::Concern
  included do
    belongs_to :person
    scope :listed, -> {{ where(id: 1) }}
  end
  class_methods do
    def pick_one(id) = find_signed!(id)
    def logs_changes = after_save(:log)
  end
  def log; end
end
#- app/models/item.rb
class Item < ApplicationRecord
  include Listed
  scope :cheap, -> {{ all }}
  def price; end
end
#- app/models/current.rb
class Current < ActiveSupport::CurrentAttributes
  attribute :person
  def item = Item.first
end
#- use.rb
Item.listed.cheap.listed.first.price
Item.pick_one(1).price
Current.item.price
Item.first.person.greet
Current.person.greet
""")
    found = [use for use in lines(app, "price") + lines(app, "greet") if "possible" not in use]
    assert [use.partition(" ")[0] for use in found] == list("12345")
    assert lines(app, "Listed.log", "app") == ["9 -> concerns/listed.rb::Listed.log"]
