// A job is a lambda that calls a method of the type argument. Its position differs between the methods.

void Job<T>(params Action<T>[] all);
