ENTITIES = r"""
#- Entities.php
<?php
namespace App;
use Doctrine\Common\Collections\Collection;
use Doctrine\ORM\Mapping as ORM;
#[ORM\Entity(repositoryClass: PostRepository::class), ORM\Table(name: 'blog_post')]
class Post {
    #[ORM\Column] private $publishedAt;
    #[ORM\OneToMany(targetEntity: Comment::class, mappedBy: 'post')] private Collection $comments;
    function getComments(): Collection { return $this->comments; }
    function setPublishedAt() {}
}
/** @ORM\Entity */
class Comment {
    /** @ORM\ManyToOne(targetEntity="Post") */
    private $post;
    /** @ORM\Column(name="body_text") */
    private $body;
    function hide() {}
}
"""


def uses_in(app, path):
    return [line.removeprefix(f"{path}:").replace("Entities.php::", "") for line in app.uses() if line.startswith(path)]


def test_repositories_have_types_magic_finders_and_criteria(wire):
    app = wire(
        ENTITIES
        + r"""
#- PostRepository.php
<?php
namespace App;
class PostRepository extends \Doctrine\ORM\EntityRepository { function findLatest() {} }
#- use.php
<?php
function run(\Doctrine\ORM\EntityManagerInterface $em, App\PostRepository $posts, $other) {
    $em->getRepository(App\Post::class)->findLatest();
    $posts->findOneByPublishedAt(1)->getComments()->first()->hide();
    $posts->findBy(['publishedAt' => 1, 'body' => 2]);
    $other->findBy(['publishedAt' => 1]);
    $other->getRepository(App\Comment::class)->findOneBy(['body' => 1])->hide();
}
"""
    )
    assert uses_in(app, "use.php") == [
        "2 -> PostRepository.php::PostRepository",
        "3 -> Post",
        "3 -> PostRepository.php::PostRepository.findLatest",
        "4 -> Comment.hide (likely)",
        "4 -> Post.getComments",
        "4 -> Post.publishedAt",
        "5 -> Post.publishedAt",
        "7 -> Comment",
        "7 -> Comment.body (likely)",
        "7 -> Comment.hide (likely)",
    ]


def test_queries_name_fields_through_the_aliases_of_their_function(wire):
    app = wire(
        ENTITIES
        + r"""
#- Posts.php
<?php
class PostRepository extends \Doctrine\Bundle\DoctrineBundle\Repository\ServiceEntityRepository {
    function __construct($registry) { parent::__construct($registry, App\Post::class); }
    function all() { return $this->createQueryBuilder('p')->join('p.comments', 'c')
        ->where("c.body = 'p.publishedAt' OR :from OR p"); }
    function newest() { $this->all()->orderBy('p.publishedAt'); $this->translator->trans('c.body'); }
    function dql() { $this->_em->createQuery('SELECT p FROM App\Comment p
        WHERE p.body = :p.post'); }
    function other($builder) { $builder->from($this->table, 'c')->where('c.body = 1'); }
}
"""
    )
    assert [line for line in uses_in(app, "Posts.php") if "." in line] == [
        "4 -> Post.comments",
        "5 -> Comment.body",
        "6 -> Posts.php::PostRepository.all",
        "8 -> Comment.body",
    ]


def test_mappings_give_tables_and_columns_to_sql_and_migrations(wire):
    app = wire(
        ENTITIES
        + r"""
#- Tag.php
<?php
namespace App;
class Tag { private $label; }
#- mapping/Tag.orm.xml
<doctrine-mapping><entity name="App\Tag" table="tags"><field name="label" column="text"/></entity></doctrine-mapping>
#- migrations/Version1.php
<?php
class Version1 extends \Doctrine\Migrations\AbstractMigration {
    function up(\Doctrine\DBAL\Schema\Schema $schema) {
        $this->addSql('UPDATE comment SET body_text = 1 WHERE post_id = 2');
        $schema->getTable('blog_post')->addColumn('published_at', 'date');
        $this->addSql('SELECT text FROM tags');
    }
}
"""
    )
    assert uses_in(app, "migrations/Version1.php") == [
        "4 -> Comment",
        "4 -> Comment.body",
        "4 -> Comment.post",
        "5 -> Post",
        "5 -> Post.publishedAt",
        "6 -> Tag.php::Tag",
        "6 -> Tag.php::Tag.label",
    ]
    assert app.uses("Comment.post")[0] == "Entities.php:8 -> Entities.php::Comment.post"
    assert app.entry_points() == ["migrations/Version1.php::Version1.up: Doctrine's migrations"]


def test_forms_name_the_properties_of_their_data(wire):
    app = wire(
        ENTITIES
        + r"""
#- forms.php
<?php
use Symfony\Component\Form\{AbstractType, FormBuilderInterface};
class PostType extends AbstractType {
    function buildForm(FormBuilderInterface $builder, \Doctrine\Common\Collections\Collection $names) {
        $builder->add('when', null, ['property_path' => 'publishedAt'])
            ->add('comments', null, ['mapped' => false, 'entry_options' => ['data_class' => Other::class]]);
        $names->add('comments');
    }
    function configureOptions($resolver) { $resolver->setDefaults(['data_class' => App\Post::class]); }
}
class Pages extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    function edit(App\Comment $comment) { $this->createFormBuilder($comment)->add('body'); }
    function add() { $this->render('a.twig', ['form' => $this->createForm(PostType::class, new App\Post)]); }
    #[\Symfony\Component\Routing\Attribute\Route('/{publishedAt:post}/{text}')] function show(App\Post $post,
        #[\Symfony\Bridge\Doctrine\Attribute\MapEntity(mapping: ['text' => 'body'])] App\Comment $comment) {}
}
#- a.twig
{{ form_row(form.publishedAt) }}
{{ (post.comments|first).body }}
"""
    )
    assert [line for line in uses_in(app, "forms.php") if "." in line.rpartition("::")[2]] == [
        "5 -> Post.publishedAt (likely)",
        "5 -> Post.setPublishedAt",
        "12 -> Comment.body",
        "13 -> forms.php::PostType.buildForm (likely)",
        "14 -> Post.publishedAt",
        "15 -> Comment.body",
    ]
    assert uses_in(app, "a.twig") == [
        "1 -> Post.publishedAt (likely)",
        "2 -> Comment.body (likely)",
        "2 -> Post.comments (likely)",
        "2 -> Post.getComments (likely)",
    ]
