// FluentValidation's rules. `T` is the validated type, and `P` that of the property.

class AbstractValidator<T> {
    IRuleBuilder<T, P> RuleFor<P>(Func<T, P> f); IRuleBuilder<T, P> RuleForEach<P>(Func<T, IEnumerable<P>> f);
    void When(Action<T> condition, object rules); void Unless(Action<T> condition, object rules);
    void WhenAsync(Action<T> condition, object rules); void UnlessAsync(Action<T> condition, object rules);
}
interface IRuleBuilder<T, P> {
    IRuleBuilder<T, P> Must(Action<P> f); IRuleBuilder<T, P> Must(Action<T, P> f); IRuleBuilder<T, P> Must(Action<T, P, object> f);
    IRuleBuilder<T, P> MustAsync(Action<P, object> f); IRuleBuilder<T, P> MustAsync(Action<T, P, object> f);
    IRuleBuilder<T, P> Custom(Action<P> f); IRuleBuilder<T, P> CustomAsync(Action<P> f); IRuleBuilder<T, P> Where(Action<P> f);
    IRuleBuilder<T, P> ChildRules(Action<AbstractValidator<P>> f); IRuleBuilder<T, P> ForEach(object rules);
    IRuleBuilder<T, P> _Any(params Action<T>[] all);
}
TestValidationResult<T> TestValidate<T>(this AbstractValidator<T> validator, T tested);
class TestValidationResult<T> { TestValidationResult<T> _awaited; void _Any(Action<T> f = null); }
