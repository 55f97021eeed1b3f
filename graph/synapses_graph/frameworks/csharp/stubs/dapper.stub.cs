// Dapper's results. A query with several type arguments maps each row with a lambda.

IEnumerable<T> Query<T>(params object[] all);
IEnumerable<R> Query<A, B, R>(string sql, Func<A, B, R> map, params object[] rest);
IEnumerable<R> Query<A, B, C, R>(string sql, Func<A, B, C, R> map, params object[] rest);
Task<IEnumerable<T>> QueryAsync<T>(params object[] all);
Task<IEnumerable<R>> QueryAsync<A, B, R>(string sql, Func<A, B, R> map, params object[] rest);
Task<IEnumerable<R>> QueryAsync<A, B, C, R>(string sql, Func<A, B, C, R> map, params object[] rest);
T QueryOne<T>();
Task<T> QueryOneAsync<T>();
