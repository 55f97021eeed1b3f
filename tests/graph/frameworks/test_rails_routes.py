def test_resources_nest_and_take_their_options(wire):
    app = wire("""
#- config/routes.rb
Rails.application.routes.draw do
  concern :flaggable do
    post :flag, on: :member
  end
  resources :stories, only: %i[index update], param: :slug, concerns: :flaggable do
    get :top, on: :collection
    get :print
    resources :replies, shallow: true, except: [:new, :edit, :update, :destroy]
  end
  resource :profile, only: :show, path: "me", controller: "users"
  namespace :admin, path: "staff" do
    root "home#show"
    resources :news, only: [:index, :new], path_names: {new: "write"}
  end
end
#- app/controllers/stories_controller.rb
class StoriesController < ActionController::Base
  def index; end
  def update; end
end
#- app/controllers/admin/home_controller.rb
class Admin::HomeController < ActionController::Base
end
#- app/views/admin/home/show.html.erb
<p>Staff</p>
""")
    stories = "app/controllers/stories_controller.rb::StoriesController"
    assert app.routes(names=True) == [
        "GET /me -> ? named profile",
        "GET /replies/:id -> ? named reply",
        "GET /staff -> app/views/admin/home/show.html.erb named admin_root",
        "GET /staff/news -> ? named admin_news_index",
        "GET /staff/news/write -> ? named new_admin_news",
        f"GET /stories -> {stories}.index named stories",
        "GET /stories/:story_slug/print -> ? named story_print",
        "GET /stories/:story_slug/replies -> ? named story_replies",
        "GET /stories/top -> ? named top_stories",
        f"PATCH /stories/:slug -> {stories}.update named story",
        "POST /stories/:slug/flag -> ? named flag_story",
        "POST /stories/:story_slug/replies -> ?",
        f"PUT /stories/:slug -> {stories}.update",
    ]


def test_matches_loops_drawn_files_and_engines(wire):
    app = wire("""
#- config/routes.rb
PAGES = %w[about terms].freeze
Shop::Application.routes.draw do
  PAGES.each { |page| get "/#{page}" => "pages##{page}", as: "#{page}_page" }
  match "top(/:length(/page/:page))", to: "pages#about", via: :get if Rails.env.development?
  get "pages/terms", format: true
  scope(controller: "pages", action: "about") { get "who/we_are", as: nil }
  get "old", to: redirect("/about")
  scope "(:locale)", module: :api, as: :api do
    draw :api
  end
  mount Blog::Engine => "/blog"
  direct(:home) { get "no" }
end
#- config/routes/api.rb
get "files/*path", to: "/pages#terms", as: :file
#- engines/blog/config/routes.rb
Blog::Engine.routes.draw { resources :posts, only: :index }
#- engines/blog/app/controllers/blog/posts_controller.rb
module Blog
  class PostsController < ActionController::Base
    def index; end
  end
end
#- app/controllers/pages_controller.rb
class PagesController < ActionController::Base
  def about; end
  def terms; end
end
""")
    pages = "app/controllers/pages_controller.rb::PagesController"
    posts = "engines/blog/app/controllers/blog/posts_controller.rb::Blog.PostsController"
    assert app.routes(names=True) == [
        "* /blog -> ?",
        f"GET /(:locale)/files/*path -> {pages}.terms named api_file",
        f"GET /about -> {pages}.about named about_page",
        f"GET /blog/posts -> {posts}.index named posts",
        "GET /old -> ? named old",
        f"GET /pages/terms.:format -> {pages}.terms named pages_terms",
        f"GET /terms -> {pages}.terms named terms_page",
        f"GET /top -> {pages}.about",
        f"GET /top/:length -> {pages}.about",
        f"GET /top/:length/page/:page -> {pages}.about",
        f"GET /who/we_are -> {pages}.about",
    ]


ROUTES = """
#- config/routes.rb
Rails.application.routes.draw do
  resources :stories, except: [:new, :edit], constraints: {id: /\\d+/}
  get "/:slug", to: "pages#show", as: :page_whose_name_is_longer_than_a_label
end
#- app/models/story.rb
class Story < ActiveRecord::Base
end
"""


def test_filters_run_before_the_actions_that_they_apply_to(wire):
    app = wire("""
#- config/routes.rb
Rails.application.routes.draw { resources :stories, only: [:index, :show] }
#- app/controllers/application_controller.rb
class ApplicationController < ActionController::Base
  before_action :sign_in
  rescue_from KeyError, with: :missing
  def sign_in; end
  def missing; end
end
#- app/controllers/stories_controller.rb
class StoriesController < ApplicationController
  skip_before_action :sign_in, only: :index
  before_action :load_story, except: [:index], if: :ready?
  def index; end
  def load_story; end
  def ready?; end
end
""")
    index = "app/controllers/stories_controller.rb::StoriesController.index"
    assert app.routes(steps=True) == [f"GET /stories -> {index}", "GET /stories/:id -> ? after sign_in, load_story"]
    assert [use.partition(" ")[0] for name in ("missing", "ready?") for use in app.uses(name)] == [
        "app/controllers/application_controller.rb:3",
        "app/controllers/stories_controller.rb:3",
    ]


def test_tests_request_routes_by_url_by_helper_and_by_action(wire):
    app = wire(f"""{ROUTES}
#- spec/requests/stories_spec.rb
RSpec.describe "stories" do
  let(:list) {{ "/stories.json" }}
  def remove(url) = delete(url)
  it("lists") {{ get list }}
  it("updates") {{ url = story_path(1); patch url, params: {{}} }}
  it("removes") {{ remove "/stories/7" }}
  it("misses") {{ get "/stories/seven"; cache.get "/stories" }}
  it("visits") {{ visit "/about" }}
end
#- test/controllers/stories_controller_test.rb
class StoriesControllerTest < ActionController::TestCase
  def test_create = post(:create)
end
""")
    spec = "spec/requests/stories_spec.rb::stories"
    assert app.requests() == [
        f"{spec}.lists -> GET /stories",
        f"{spec}.removes -> DELETE /stories/:id",
        f"{spec}.updates -> PATCH /stories/:id",
        f"{spec}.visits -> GET /:slug",
        "test/controllers/stories_controller_test.rb::StoriesControllerTest.test_create -> POST /stories",
    ]


def test_links_forms_and_redirects_name_routes(wire):
    app = wire(f"""{ROUTES}
#- app/views/stories/new.html.erb
<%= form_with model: @story do |f| %><% end %>
<%= button_to "Delete", story_path(@story), method: :delete %>
#- app/views/stories/index.html.erb
<%= link_to page_whose_name_is_longer_than_a_label_url("about") do %>About<% end %>
<%= other.stories_path %> <%# stories_path %>
#- app/controllers/stories_controller.rb
class StoriesController < ActionController::Base
  def create = redirect_to(Story.create)
  def destroy = redirect_to(action: :index)
  def update = story_path
  def story_path; end
end
""")
    assert app.requests() == [
        "app/controllers/stories_controller.rb::StoriesController.create -> GET /stories/:id (likely)",
        "app/controllers/stories_controller.rb::StoriesController.destroy -> GET /stories",
        "app/views/stories/index.html.erb -> GET /:slug",
        "app/views/stories/new.html.erb -> DELETE /stories/:id",
        "app/views/stories/new.html.erb -> POST /stories (likely)",
    ]


def test_devise_declares_the_routes_of_the_models_modules(wire):
    app = wire("""
#- config/routes.rb
Rails.application.routes.draw do
  devise_for :users, skip: :passwords, path_names: {sign_in: "login"}, controllers: {sessions: "logins"}
end
#- app/models/user.rb
class User < ApplicationRecord
  devise :database_authenticatable, :recoverable, :confirmable
end
#- app/controllers/logins_controller.rb
class LoginsController < Devise::SessionsController
  def create; end
end
""")
    assert app.routes(names=True) == [
        "DELETE /users/sign_out -> ? named destroy_user_session",
        "GET /users/confirmation -> ? named user_confirmation",
        "GET /users/confirmation/new -> ? named new_user_confirmation",
        "GET /users/login -> ? named new_user_session",
        "POST /users/confirmation -> ?",
        "POST /users/login -> app/controllers/logins_controller.rb::LoginsController.create named user_session",
    ]


def test_a_diff_that_removes_an_action_lists_the_requests_that_its_route_still_takes(project):
    path, head = "app/controllers/stories_controller.rb", "class StoriesController < ActionController::Base\n"
    project.load(f"""
#- config/routes.rb
Rails.application.routes.draw {{ resources :stories }}
#- {path}
{head}  def show; end
  def destroy; end
end
#- app/views/stories/show.html.erb
<%= link_to "Read", story_path(1) %>
#- app/views/stories/edit.html.erb
<%= button_to "Delete", story_path(1), method: :delete %>
""")
    project.commit()
    project.write(path, f"{head}end\n")
    assert [(item["id"], item["why"]) for item in project.impact().data["callers"] if "no longer" in item["why"]] == [
        (
            "app/views/stories/edit.html.erb",
            "requests DELETE /stories/:id, which no longer reaches StoriesController.destroy",
        )
    ]
