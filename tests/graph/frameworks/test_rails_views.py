import pytest

APPLICATION = """
#- app/models/story.rb
class Story < ActiveRecord::Base
  has_many :remarks, class_name: "Comment"
  def headline; end
end
#- app/models/comment.rb
class Comment < ActiveRecord::Base
  def excerpt; end
end
#- app/controllers/application_controller.rb
class ApplicationController < ActionController::Base
  helper_method :viewer
  def viewer; end
  def secret; end
end
"""


def test_actions_render_templates_partials_and_layouts(wire):
    app = wire(f"""{APPLICATION}
#- app/controllers/stories_controller.rb
class StoriesController < ApplicationController
  layout "wide"
  def show = @story = Story.find(1)
  def create = render(ok? ? :show : "shared/error")
  def update = render(json: {{}})
end
#- app/mailers/story_mailer.rb
class StoryMailer < ActionMailer::Base
  def posted = mail(to: "a")
end
#- app/views/stories/show.html.erb
<%= render "header" %><%= render @story.remarks %><%= turbo_stream.append "x", partial: "footer" %>
#- app/views/stories/show.json.jbuilder
json.partial! "header"
#- app/views/stories/_header.html.erb
#- app/views/stories/_header.json.jbuilder
#- app/views/application/_footer.html.haml
%p Footer
#- app/views/comments/_comment.html.erb
#- app/views/shared/error.html.erb
#- app/views/layouts/wide.html.erb
#- app/views/layouts/application.html.erb
#- app/views/story_mailer/posted.text.erb
""")
    assert [edge.replace("app/views/", "").rpartition("::")[2] for edge in app.renders()] == [
        "ApplicationController -> layouts/application.html.erb",
        "StoriesController -> layouts/wide.html.erb",
        "StoriesController.create -> shared/error.html.erb",
        "StoriesController.create -> stories/show.html.erb (likely)",
        "StoriesController.create -> stories/show.json.jbuilder (likely)",
        "StoriesController.show -> stories/show.html.erb (likely)",
        "StoriesController.show -> stories/show.json.jbuilder (likely)",
        "StoryMailer.posted -> story_mailer/posted.text.erb",
        "stories/show.html.erb -> application/_footer.html.haml",
        "stories/show.html.erb -> comments/_comment.html.erb (likely)",
        "stories/show.html.erb -> stories/_header.html.erb",
        "stories/show.json.jbuilder -> stories/_header.json.jbuilder",
    ]


def test_erb_calls_helpers_and_the_members_of_its_variables(wire):
    app = wire(f"""{APPLICATION}
#- app/controllers/stories_controller.rb
class StoriesController < ApplicationController
  def show = @item = Story.find(1)
end
#- app/helpers/dates_helper.rb
module DatesHelper
  def ago; end
  def badge; end
end
#- app/views/stories/show.html.erb
<h1 title="é"><%= @item.headline # the title %> <%= ago %></h1>
<%% badge %> <%# badge %> <%= secret %>
<%- if viewer -%>
  <%= render "row", badge: @item.remarks.first %><%= render partial: "line", collection: @item.remarks %>
<% end %>
#- app/views/stories/_row.html.erb
<%= badge.excerpt %>
#- app/views/stories/_line.html.erb
<%= line.excerpt %>
""")
    assert [use.replace("app/", "") for use in app.uses() if use.startswith("app/views")] == [
        "views/stories/_line.html.erb:1 -> models/comment.rb::Comment.excerpt (likely)",
        "views/stories/_row.html.erb:1 -> models/comment.rb::Comment.excerpt (likely)",
        "views/stories/show.html.erb:1 -> helpers/dates_helper.rb::DatesHelper.ago",
        "views/stories/show.html.erb:1 -> models/story.rb::Story.headline (likely)",
        "views/stories/show.html.erb:3 -> controllers/application_controller.rb::ApplicationController.viewer",
        "views/stories/show.html.erb:4 -> models/story.rb::Story.remarks (likely)",
    ]


def test_a_views_names_mean_what_its_own_action_and_declarations_say(wire):
    app = wire(f"""{APPLICATION}
#- db/schema.rb
create_table("stories") {{ |t| t.string "body" }}
create_table("comments") {{ |t| t.string "body" }}
#- config/routes.rb
Rails.application.routes.draw {{ resources(:stories) {{ resources :comments }} }}
#- app/helpers/dates_helper.rb
module DatesHelper
  def badge; end
  def comment; end
end
#- app/views/stories/_comment.html.erb
<%= comment.body %>
#- app/controllers/stories_controller.rb
class StoriesController < ApplicationController
  def show = @item = Story.first
  def edit = @item = Comment.first
  def index = @found = ok? ? Story.first(9) : Comment.all
end
#- app/views/stories/show.html.erb
<%= @item.body %>
<%= form_with model: [@item, @item.remarks.build] %>
#- app/views/stories/index.html.erb
<% @found.each do |story| %><%= story.body %><% end %>
#- app/views/stories/_card.html.erb
<%# locals: (badge:, item: Comment.first) -%>
<%= badge %> <%= item.body %>
#- app/views/stories/_tile.html.haml
-# locals: (badge: nil)
= badge
#- app/views/stories/_form.html.erb
<%= form_with model: Story.first, url: "" do |f| %><%= f.fields_for :remarks do |f| %>
<%= f.text_field :body %><% end %><% end %>
""")
    assert [use.replace("app/views/stories/", "").replace("db/schema.rb::", "") for use in app.uses("body")] == [
        "_card.html.erb:2 -> comments.body (likely)",
        "_comment.html.erb:1 -> comments.body (likely)",
        "_form.html.erb:2 -> comments.body (likely)",
        "index.html.erb:1 -> stories.body (likely)",
        "show.html.erb:1 -> stories.body (likely)",
    ]
    assert app.uses("badge") == []
    assert app.requests() == ["app/views/stories/show.html.erb -> POST /stories/:story_id/comments (likely)"]
    app.project.write(
        "app/controllers/stories_controller.rb",
        "class StoriesController < ApplicationController\n  def show = @item = Comment.first\n"
        "  def edit = @item = Story.first\nend\n",
    )
    app.project.update()
    assert app.project.dump() == app.project.rebuilt().dump()


def test_translations_are_found_by_lazy_keys_and_scopes(wire):
    app = wire("""
#- config/locales/en.yml
en:
  title: Home
  stories:
    create:
      done: Saved
    form:
      title: Title
#- app/views/stories/_form.html.erb
<%= t ".title" %>
<%= t(:title) %>
#- app/controllers/stories_controller.rb
class StoriesController < ApplicationController
  def create
    t(".done")
    I18n.t("title", scope: [:stories, :form])
  end
end
""")
    assert [use.replace("config/locales/en.yml::", "") for use in app.uses()] == [
        "app/controllers/stories_controller.rb:3 -> stories.create.done",
        "app/controllers/stories_controller.rb:4 -> stories.form.title",
        "app/views/stories/_form.html.erb:1 -> stories.form.title",
        "app/views/stories/_form.html.erb:2 -> title",
    ]


def test_update_of_what_views_and_routes_depend_on_equals_a_rebuild(wire):
    app = wire(f"""{APPLICATION}
#- config/routes.rb
Rails.application.routes.draw {{ namespace(:old) {{ draw :part }} }}
#- config/routes/part.rb
get "feed", to: "/stories#show"
#- app/views/stories/show.html.erb
<%= ago(@item.title) %><%= render "row" %>
""")
    project = app.project
    for path, text in {
        "app/controllers/stories_controller.rb": "class StoriesController < ApplicationController\n"
        "  def show = @item = Story.first\nend\n",
        "app/helpers/dates_helper.rb": "module DatesHelper\n  def ago(time); end\nend\n",
        "db/schema.rb": 'create_table "stories" do |t|\n  t.string "title"\nend\n',
        "app/views/stories/_row.html.slim": "p Row\n",
        "config/routes.rb": "Rails.application.routes.draw { namespace(:new) { draw :part } }\n",
    }.items():
        project.write(path, text)
        project.update()
    assert app.routes() == ["GET /new/feed -> app/controllers/stories_controller.rb::StoriesController.show"]
    assert app.uses("title") == ["app/views/stories/show.html.erb:1 -> db/schema.rb::stories.title (likely)"]
    assert project.dump() == project.rebuilt().dump()


HAML = """\
%ul.list{class: width,
  id: 'a'}
  - Story.all.each do |story|
    - if story
      %li= story.headline
    - else
      None #{ago}
-# secret
  = width
%p width
"""
SLIM = """\
ul.list class=width id='a'

  - Story.all.each do |story|
    - if story
      li: b = story.headline
    - else
      | None #{ago}
/ secret
  = width
p width
"""


@pytest.mark.parametrize(("extension", "template"), [("haml", HAML), ("slim", SLIM)], ids=["haml", "slim"])
def test_indented_templates_keep_their_code_on_its_lines(wire, extension, template):
    app = wire(f"""{APPLICATION}
#- app/helpers/dates_helper.rb
module DatesHelper
  def ago; end
  def width; end
end
#- app/views/stories/index.html.{extension}
{template}""")
    uses = [use.partition(":")[2] for use in app.uses() if use.startswith("app/views")]
    assert [f"{use.partition(' ')[0]} {use.rpartition('::')[2]}" for use in uses] == [
        "1 DatesHelper.width",
        "3 Story",
        "5 Story.headline (likely)",
        "7 DatesHelper.ago",
    ]


def test_inherited_action_renders_the_template_of_each_heir(wire):
    app = wire("""
#- app/controllers/base_controller.rb
class BaseController < ActionController::Base
  def show = @tab = {partial: "ways/tab"}
end
#- app/controllers/ways_controller.rb
class WaysController < BaseController
end
#- app/controllers/nodes_controller.rb
class NodesController < BaseController
  def show = head(:ok)
end
#- app/views/ways/show.erb
#- app/views/ways/_tab.html.erb
#- app/views/nodes/show.html.erb
""")
    assert [edge.rpartition("::")[2] for edge in app.renders()] == [
        "BaseController.show -> app/views/ways/_tab.html.erb (likely)",
        "BaseController.show -> app/views/ways/show.erb (likely)",
        "NodesController.show -> app/views/nodes/show.html.erb",
    ]


def test_components_and_policies_are_called_for_views_and_actions(wire):
    app = wire(f"""{APPLICATION}
#- app/components/card_component.rb
class CardComponent < ViewComponent::Base
  def call; end
  def heading; end
  def tone; end
end
#- app/components/card_component.html.erb
<%= tone %>
#- app/policies/story_policy.rb
class StoryPolicy
  def show?; end
  def update?; end
end
#- app/controllers/stories_controller.rb
class StoriesController < ApplicationController
  def show = authorize(@story = Story.first)
end
#- app/views/stories/show.html.erb
<%= render CardComponent.new do |card| %>
  <%= card.heading if policy(@story).update? %>
<% end %>
""")
    uses = [use.replace("app/", "") for name in ("call", "heading", "tone", "?") for use in app.uses(name)]
    assert uses == [
        "views/stories/show.html.erb:1 -> components/card_component.rb::CardComponent.call",
        "views/stories/show.html.erb:2 -> components/card_component.rb::CardComponent.heading",
        "components/card_component.html.erb:1 -> components/card_component.rb::CardComponent.tone",
        "controllers/stories_controller.rb:2 -> policies/story_policy.rb::StoryPolicy.show? (likely)",
        "views/stories/show.html.erb:2 -> policies/story_policy.rb::StoryPolicy.update? (likely)",
    ]
    assert app.renders()[0].endswith("::CardComponent -> app/components/card_component.html.erb")
