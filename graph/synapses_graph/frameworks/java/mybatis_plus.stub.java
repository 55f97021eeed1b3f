// How entities pass through MyBatis-Plus's mappers, services and wrappers.

interface BaseMapper<T> {
    T selectById(Object id); T selectOne(Object filter); List<T> selectList(Object filter); List<T> selectByIds(Object ids);
    List<T> selectBatchIds(Object ids); List<T> selectByMap(Object filter); Page<T> selectPage(Object page, Object filter);
}
interface IService<T> {
    T getById(Object id); Optional<T> getOptById(Object id); T getOne(Object filter); List<T> list(); List<T> listByIds(Object ids);
    Page<T> page(Object page); ChainWrapper<T> lambdaQuery(); ChainWrapper<T> query();
}
class ServiceImpl<M, T> implements IService<T> { M baseMapper; M getBaseMapper(); }
interface IPage<T> { List<T> getRecords(); <R> IPage<R> convert(Function<T, R> f); }
class Page<T> implements IPage<T> {}
class AbstractWrapper<T> { // `Self` is the receiver's own type.
    <Self> Self eq(); <Self> Self ne(); <Self> Self gt(); <Self> Self ge(); <Self> Self lt(); <Self> Self le();
    <Self> Self like(); <Self> Self likeLeft(); <Self> Self likeRight(); <Self> Self notLike(); <Self> Self in();
    <Self> Self notIn(); <Self> Self between(); <Self> Self isNull(); <Self> Self isNotNull(); <Self> Self or();
    <Self> Self orderByAsc(); <Self> Self orderByDesc(); <Self> Self select(); <Self> Self set(); <Self> Self last();
}
class QueryWrapper<T> extends AbstractWrapper<T> {}
class UpdateWrapper<T> extends AbstractWrapper<T> {}
class ChainWrapper<T> extends AbstractWrapper<T> { T one(); Optional<T> oneOpt(); List<T> list(); Page<T> page(); }
