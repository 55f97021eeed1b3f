# The types of Active Record's queries. A model's class answers the same methods as its relation.

class Base
  #: () -> self
  def reload; end
  alias lock! reload; alias increment! reload; alias decrement! reload; alias destroy reload; alias destroy! reload

  #: () -> ActiveModel::Errors
  def errors; end

  #: () { () -> void } -> untyped
  def with_lock; end
  alias transaction with_lock
end

# @rbs generic M
class Relation
  include Enumerable #[M]

  #: () -> self
  def all; end
  alias where all; alias not all; alias rewhere all; alias invert_where all; alias missing all; alias associated all
  alias order all; alias reorder all; alias reverse_order all; alias in_order_of all; alias limit all; alias offset all
  alias group all; alias regroup all; alias having all; alias distinct all; alias reselect all; alias from all
  alias joins all; alias left_joins all; alias left_outer_joins all; alias includes all; alias preload all
  alias eager_load all; alias references all; alias strict_loading all; alias readonly all; alias lock all
  alias none all; alias unscope all; alias unscoped all; alias only all; alias except all; alias extending all
  alias merge all; alias or all; alias and all; alias with all; alias with_recursive all; alias annotate all
  alias excluding all; alias without all; alias create_with all; alias optimizer_hints all; alias load all
  alias load_async all; alias reload all; alias reset all; alias << all; alias push all
  # Kaminari, will_paginate and Discard add these.
  alias page all; alias per all; alias paginate all; alias without_count all; alias kept all; alias discarded all

  #: () { (M) -> void } -> self
  def select; end
  alias find_each select

  #: () { (M) -> void } -> M
  def find; end
  alias find_by find; alias find_by! find; alias find_sole_by find; alias sole find; alias take find; alias take! find
  alias first find; alias first! find; alias second find; alias third find; alias last find; alias last! find
  alias find_signed find; alias find_signed! find; alias find_by_token_for find; alias find_by_token_for! find
  alias authenticate_by find; alias new find; alias build find; alias create find; alias create! find
  alias find_or_create_by find; alias find_or_create_by! find; alias find_or_initialize_by find; alias [] find
  alias create_or_find_by find; alias create_or_find_by! find; alias first_or_create find; alias sample find
  alias first_or_create! find; alias first_or_initialize find

  #: () -> Array[M]
  def to_a; end
  alias records to_a; alias find_by_sql to_a; alias destroy_all to_a; alias destroy_by to_a; alias reverse to_a
  alias + to_a; alias - to_a; alias | to_a; alias & to_a; alias shuffle to_a
  alias drop to_a

  #: () { (Array[M]) -> void } -> Array[Array[M]]
  def find_in_batches; end

  #: () { (self) -> void } -> self
  def in_batches; end
end
