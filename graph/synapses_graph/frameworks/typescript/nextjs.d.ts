type NextPage<P> = (props: P) => void;
type GetServerSideProps<P> = () => Promise<{ props: P }>;
interface NextApiResponse<T> { status(): this; json(body: T): void; send(body: T): void }
