def test_entry_points_and_scripts_use_their_source_files(wire):
    app = wire("""
#- package.json
{
  "main": "dist/index.js",
  "bin": { "seed.js": "./cli.js" },
  "scripts": { "seed": "tsx src/seed.ts --to \\"{a}\\"", "gone": "node gone.js" },
  "description": "See cli.js"
}
#- tsconfig.json
{ "compilerOptions": { "outDir": "dist", "rootDir": "src" } }
#- src/index.ts
#- src/seed.ts
#- seed.js
#- cli.js
""")
    assert app.uses() == [
        "package.json:2 -> src/index.ts",
        "package.json:3 -> cli.js",
        "package.json:4 -> src/seed.ts (likely)",
    ]
