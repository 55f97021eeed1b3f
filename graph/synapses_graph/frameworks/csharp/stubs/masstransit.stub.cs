// The messages that MassTransit passes to consumers and returns from requests.

interface ConsumeContext<T> { T Message; }
Task<ConsumeContext<T>> GetResponse<T>();
