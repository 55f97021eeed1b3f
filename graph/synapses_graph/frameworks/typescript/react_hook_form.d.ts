type SubmitHandler<T> = (values: T) => void;
// `_name` is what the `name` beside a `control` prop has to be.
interface Control<T> { _name: FieldName<T> }

interface UseFormReturn<T> {
  control: Control<T>; formState: { errors: T; dirtyFields: T; touchedFields: T };
  handleSubmit(submit: SubmitHandler<T>): void; reset(values: T): void;
  register(name: FieldName<T>): void; watch(name: FieldName<T>): void; getValues(name: FieldName<T>): T;
  setValue(name: FieldName<T>): void; setError(name: FieldName<T>): void; clearErrors(name: FieldName<T>): void;
  resetField(name: FieldName<T>): void; trigger(name: FieldName<T>): void; setFocus(name: FieldName<T>): void;
}
declare function useForm<T>(options: { defaultValues: T; values: T }): UseFormReturn<T>;
