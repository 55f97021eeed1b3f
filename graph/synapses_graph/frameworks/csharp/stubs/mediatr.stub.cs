// The result of a MediatR request.

interface IRequest<R> {}
interface IStreamRequest<R> {}
interface ISender { Task<R> Send<R>(IRequest<R> request); IAsyncEnumerable<R> CreateStream<R>(IStreamRequest<R> request); }
interface IMediator : ISender {}
