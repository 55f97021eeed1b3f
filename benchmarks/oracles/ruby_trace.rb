# The part of ruby_calls.rb that runs inside the tests. It asks Ruby which method each receiver has.

require "json"

class CallTrace
  ROOT = "#{ENV.fetch("CALL_TRACE_ROOT")}/"
  CLASS_OF, METHOD_OF = Kernel.instance_method(:class), Kernel.instance_method(:method)
  NAME_OF = Module.instance_method(:name)
  MOCKS = %r{/(?:rspec/mocks|mocha|minitest/mock|rr)[/.]}
  HOOKS = %i[method_added singleton_method_added].freeze
  MAX_CLASSES_PER_SITE = 40
  MAX_MACRO_LINES = 30

  def initialize(folder)
    @sites = JSON.parse(File.read("#{folder}/sites.json"))
    @classes = Array.new(@sites.size) { {}.compare_by_identity }
    @found, @lines = {}, Hash.new { |hash, path| hash[path] = File.binread(ROOT + path).lines }
    @openings, @macros = Array.new(2) { {}.compare_by_identity }
    TracePoint.new(:class) { |event| (@openings[event.self] ||= []) << place(event.path, event.lineno) }.enable
    at_exit { File.binwrite("#{folder}/#{Process.pid}.trace", Marshal.dump(@found)) }
  end

  def note(id, receiver)
    seen, key = @classes[id], Module === receiver ? receiver : CLASS_OF.bind_call(receiver)
    return receiver if seen[key] || seen.size > MAX_CLASSES_PER_SITE

    seen[key] = true
    @found[id] = (@found[id] || []) | definitions(@sites[id], receiver)
    receiver
  end

  # A method that a library's macro or an alias makes is defined where the project's call names it.
  def added(owner, name)
    return watch_hook(owner.instance_method(name)) if HOOKS.include?(name)
    return if NAME_OF.bind_call(owner).to_s.end_with?("GeneratedAttributeMethods") # They are made on first use.

    frames = caller_locations(2, 25)
    frame = frames.find { |location| place(location.absolute_path, location.lineno) }
    return if frame.nil? || frames.take(frames.index(frame)).any? { |location| location.path.match?(MOCKS) }

    path, line = place(frame.absolute_path, frame.lineno)
    written = /(?:[:"']|\balias |%[iw][\[(](?:\w+\s+)*)#{Regexp.escape(name.to_s.b.chomp("="))}(?![\w?!])/n
    @lines[path][line - 1, MAX_MACRO_LINES].to_a.each_with_index do |text, offset|
      break if text.match?(/\A\s*def /n)
      break (@macros[owner] ||= {})[name] = [path, line + offset] if text.match?(written)
      break unless text.match?(/[,(\[]\s*(?:#.*)?\z|\A\s*#/n) || text.match?(/,\s*#/n)
    end
  end

  private

  # A library's own hook may not call `super`.
  def watch_hook(hook)
    parameter = hook.parameters.dig(0, 1)
    return if hook.owner == Module || !parameter || !hook.source_location

    TracePoint.new(:call) do |event|
      name = event.binding.local_variable_get(parameter)
      owner = hook.name == :method_added ? event.self : event.self.singleton_class
      added(owner, name) if Symbol === name && !HOOKS.include?(name)
    end.enable(target: hook)
  end

  def place(path, line)
    path = File.expand_path(path, ROOT) if path&.end_with?(".rb")
    [path.delete_prefix(ROOT), line] if path&.start_with?(ROOT) && File.file?(path)
  end

  def definitions(site, receiver)
    name = site["name"].to_sym
    methods = overridden(method_of(receiver, name))
    if site["overriding_line"]
      own = methods.index { |method| place(*method.source_location || [nil, 0]) == [site["path"], site["overriding_line"]] }
      methods = own ? methods.drop(own + 1) : []
    end
    return constructors(receiver) if name == :new && methods.first&.owner == Class

    places = methods.flat_map { |method| places_of(method) }
    return places if places.any?

    methods.empty? || methods.first.source_location&.first&.match?(MOCKS) ? [:unknown] : [:external]
  rescue NameError, TypeError
    [:unknown]
  end

  # A relation of Active Record passes a call on to its model, and `method_missing` may pass it anywhere.
  def method_of(receiver, name)
    method = METHOD_OF.bind_call(receiver, name)
    is_defined = method.owner.method_defined?(name) || method.owner.private_method_defined?(name)
    is_relation = defined?(ActiveRecord::Relation) && ActiveRecord::Relation === receiver
    is_passed_on = !is_defined || NAME_OF.bind_call(method.owner).to_s.end_with?("GeneratedRelationMethods")
    return method_of(receiver.klass, name) if is_relation && is_passed_on

    method if is_defined
  end

  def overridden(method)
    methods = []
    while method && methods.size < MAX_CLASSES_PER_SITE
      methods << method
      method = method.super_method
    end
    methods
  end

  def places_of(method)
    [place(*method.source_location || [nil, 0]), @macros.dig(method.owner, method.name)].compact
  end

  # The row is named as the definition that a call of `new` most plainly means.
  def constructors(made)
    classes = made.ancestors.grep(Class).take_while { |ancestor| ancestor != Object }
    assigned = classes.filter_map { |one| (name = NAME_OF.bind_call(one)) && Object.const_source_location(name) }
    openings = classes.flat_map { |one| @openings[one] || [] }.compact
    openings = assigned.filter_map { |path, line| place(path, line) } | openings unless @openings[made]
    initializers = overridden(made.instance_method(:initialize)).flat_map { |method| places_of(method) }
    return [:external] if openings.empty? && initializers.empty?

    [*openings, *initializers, initializers.any? ? "initialize" : NAME_OF.bind_call(made).to_s.split("::").last || "new"]
  end
end

$call_trace = CallTrace.new(ENV.fetch("CALL_TRACE"))

class Module
  private def method_added(name) = $call_trace.added(self, name)
  private def singleton_method_added(name) = $call_trace.added(singleton_class, name)
end
