# Print an application's routes as JSON, by running its config/routes.rb through the real ActionDispatch router.
#
#   ruby rails_routes.rb ROOT
#
# The application is not started. A constant that the routes file needs from it, or from a gem, is a stand-in that
# answers every call, and a gem's own routing method declares nothing. The file is run once for each environment.

require "json"
require "logger"
require "pathname"
require "active_support/all"
require "action_controller"

ROOT = Pathname(ARGV.fetch(0)).expand_path

class StandIn < Module
  def const_missing(_) = StandIn.new
  def method_missing(*, **) = StandIn.new
  def call(*) = nil
  def matches?(*) = true
  def each = []
  def to_s = "unknown"
  def name = "Unknown"
  def to_ary = nil
  def to_regexp = /.+/
  def to_str = nil
  def to_a = []
  def to_hash = {}
  def routes = Rails.routes
end

def Object.const_missing(_) = StandIn.new

module Rails
  class Railtie; end
  class Engine < Railtie; end

  class << self
    attr_accessor :env, :routes

    def root = ROOT
    def const_missing(_) = StandIn.new
    def method_missing(*, **) = StandIn.new
  end
end

class ActionDispatch::Routing::Mapper
  def method_missing(name, *, **)
    warn "not a method of the router: #{name}"
    yield if block_given? && !name.start_with?("use_")
  end
end

def rows_of(route)
  controller, action = route.defaults.values_at(:controller, :action)
  file = "app/controllers/#{controller}_controller.rb"
  is_defined = route.dispatcher? && action && (ROOT / file).file? && (ROOT / file).read.match?(/^\s*def #{action}\b(?![?!=])/)
  is_mount = !route.path.anchored
  (route.verb.presence || "*").split("|").map do |verb|
    {method: verb, pattern: route.path.spec.to_s, name: is_mount ? nil : route.name || "",
     handler: is_defined ? {path: file, name: action} : nil}
  end
end

inflections = ROOT / "config/initializers/inflections.rb"
load inflections.to_s if inflections.file?
rows = %w[production development test].flat_map do |environment|
  Rails.env = ActiveSupport::StringInquirer.new(environment)
  Rails.routes = ActionDispatch::Routing::RouteSet.new
  Rails.routes.draw_paths << ROOT / "config/routes"
  silence_warnings { load (ROOT / "config/routes.rb").to_s }
  Rails.routes.routes.flat_map { |route| rows_of(route) }
end
puts JSON.generate(rows.uniq)
