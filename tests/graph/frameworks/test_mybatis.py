SHOP = """
#- shop/Books.java
package shop;
import java.util.List;
import org.apache.ibatis.annotations.Param;
class Book { Long id; String title; Author author; List<Tag> tags; String getTitle() {} }
class Author { String fullName; }
class Tag { String label; }
interface Books {
  List<Book> find(@Param("like") Book example, @Param("tags") List<Tag> tags);
  int add(Book book);
  Book byTitle(String title);
}
#- schema.sql
create table book (id int, title text, author_name text);
#- books.xml
<mapper namespace="shop.Books">
  <resultMap id="row" type="book">
    <id property="id" column="id"/>
    <association property="author"><result property="fullName"/></association>
    <collection property="tags" ofType="shop.Tag"><result property="label"/></collection>
  </resultMap>
  <sql id="columns">title,
    author_name <if test="like.id != null">, 1</if></sql>
  <select id="find" resultMap="row">
    select <include refid="columns"/> from book <where>
      <if test="like.author.fullName.length() > 0 and title == 'like.title'">and id &lt; 3</if>
      <foreach collection="tags" item="tag" open="and 1 in (" close=")">#{tag.label}</foreach>
    </where> <!-- #{like.title} -->
    <choose><when test="1">order by id</when>
      <otherwise>order by title</otherwise></choose>
  </select>
  <insert id="add" keyProperty="id">
    insert into book <trim prefix="(" suffix=")" suffixOverrides=",">title,</trim>
    values (#{title,jdbcType=VARCHAR})
  </insert>
  <select id="byTitle" resultType="Author">select 1 as full_name where #{title}</select>
</mapper>
"""


def test_xml_mappers(wire):
    app = wire(SHOP)
    by_line = {}
    for use in app.uses():
        if use.startswith("books.xml"):
            by_line.setdefault(int(use.split(":")[1].split()[0]), []).append(use.rpartition("::")[2])
    assert {line: ", ".join(sorted(names)) for line, names in by_line.items()} == {
        1: "Books",
        2: "Book",
        3: "Book.id, book.id (likely)",
        4: "Author.fullName, Book.author",
        5: "Book.tags, Tag, Tag.label",
        7: "book.title",
        8: "Book.id, book.author_name",
        9: "Books.find, row",
        10: "book, columns",
        11: "Author.fullName, Book.author, book.id",
        12: "Tag.label",
        14: "book.id",
        15: "book.title",
        17: "Book.id, Books.add",
        18: "book, book.title",
        19: "Book.getTitle, Book.title",
        21: "Author, Author.fullName (likely), Books.byTitle",
    }
    assert ("books.xml::find", "shop/Books.java::Books.find") in app.project.edges("references")


def test_an_edit_to_a_class_updates_the_mappers_that_name_it(wire):
    app = wire(SHOP.replace("String label;", ""))
    assert app.uses("Tag.label") == []
    app.project.load(SHOP)
    assert [use.split()[0] for use in app.uses("Tag.label")] == ["books.xml:5", "books.xml:12"]
    assert app.project.dump() == app.project.rebuilt().dump()


def test_annotations_and_mybatis_plus(check):
    check("""
#- A.java
import com.baomidou.mybatisplus.core.conditions.query.QueryWrapper;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.baomidou.mybatisplus.extension.service.impl.ServiceImpl;
import org.apache.ibatis.annotations.*;
@TableName("t_book") class Book { Long id; String pageCount; @TableField("name") String title; void read() {} }
class Shelf { @TableId Long id; @TableField(exist = false) int row; String q = "select id, row from shelf"; }
// ^ references Shelf, Shelf.id
class Sql { String build() {} }
interface Books extends BaseMapper<Book> {
  @Update("update t_book set name = 1 "
  // ^ references Book, Book.title
    + "where 1 = #{b.id}")
  // ^ references Book.id
  int touch(@Param("b") Book book);
  @Results({@Result(property = "title", one = @One(select = "touch"))})
  // ^ references Book.title
  // ^ calls Books.touch
  @SelectProvider(type = Sql.class, method = "build")
  // ^ calls Sql.build
  java.util.List<Book> all();
}
class Service extends ServiceImpl<Books, Book> {
  void run() {
    baseMapper.selectById(1).read(); baseMapper.all();
    // ^ calls Book.read, Books.all
    list().get(0).read();
    // ^ calls Book.read
    new QueryWrapper<Book>().eq("page_count", "title").like(true, "id", 1);
    // ^ likely references Book.pageCount, Book.id
    // ^ references Book
  }
}
""")
