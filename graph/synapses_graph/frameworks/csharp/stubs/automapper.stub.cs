// AutoMapper's and Mapster's configuration and results. `S` is the source, and `D` the destination.

IMappingExpression<S, D> CreateMap<S, D>();
interface IMappingExpression<S, D> {
    IMappingExpression<S, D> ForMember(Action<D> member, Action<MemberOptions<S, D>> options);
    IMappingExpression<S, D> ForPath(Action<D> member, Action<MemberOptions<S, D>> options);
    IMappingExpression<S, D> ForCtorParam(string name, Action<MemberOptions<S, D>> options);
    IMappingExpression<S, D> ForSourceMember(Action<S> member, object options);
    IMappingExpression<S, D> ForAllMembers(Action<MemberOptions<S, D>> options);
    IMappingExpression<S, D> Map(Action<D> member, params Action<S>[] sources); IMappingExpression<S, D> Ignore(params Action<D>[] members);
    IMappingExpression<S, D> AfterMap(Action<S, D> f); IMappingExpression<S, D> BeforeMap(Action<S, D> f);
    IMappingExpression<D, S> ReverseMap(); IMappingExpression<S, D> _Any(params Action<S>[] all);
}
class MemberOptions<S, D> { void MapFrom(Action<S> f); void MapFrom(Action<S, D> f); void _Any(params Action<S>[] all); }
D Map<D>(params object[] all);
D Map<S, D>(S source, object options = null);
IQueryable<D> ProjectTo<D>();
