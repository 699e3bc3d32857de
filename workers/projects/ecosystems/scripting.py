"""Ruby with Bundler, and PHP with Composer."""

import re

from workers.projects.ci import Hints
from workers.projects.ecosystems.part import Part, services_for
from workers.projects.project import Project
from workers.projects.wishes import Wish
from workers.sandbox.box import HOME

# conda-forge has no Composer, so this takes it from its makers.
GET_COMPOSER = (
    "(command -v composer || (curl -fsSL --create-dirs -o ~/.local/bin/composer "
    "https://getcomposer.org/download/latest-stable/composer.phar "
    "&& chmod +x ~/.local/bin/composer))"
)


def ruby(project: Project, hints: Hints) -> Part | None:
    if not project.has("Gemfile"):
        return None
    gemfile = project.text("Gemfile")
    gems = set(re.findall(r"^\s*gem[ (]+['\"]([\w-]+)", gemfile, re.M))
    asked = re.search(r"^ruby[ (]+['\"]([^'\"]+)", gemfile, re.M)
    part = Part([Wish("ruby", asked[1] if asked else "", project.path_of("Gemfile"))])
    part.setup, part.env = ["bundle install"], {"BUNDLE_PATH": f"{HOME}/.gems"}
    if project.has_ending("_spec.rb"):
        part.tests = ["bundle exec rspec"]
    elif project.has("Rakefile") and any(path.startswith("test/") for path in project.files):
        part.tests = ["bundle exec rake test"]
    part.extras = ["bundle exec rubocop"] if project.has(".rubocop.yml") else []
    part.services = services_for(gems)
    return part


def php(project: Project, hints: Hints) -> Part | None:
    if not project.has("composer.json"):
        return None
    manifest = project.json("composer.json")
    asked = manifest.table("require").text("php").replace("~", "~>")
    part = Part([Wish("php", asked, project.path_of("composer.json"))])
    part.setup = [GET_COMPOSER, "composer install --no-interaction"]
    if "test" in manifest.table("scripts"):
        part.tests = ["composer test"]
    elif project.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"):
        part.tests = ["vendor/bin/phpunit"]
    if project.has("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"):
        part.extras = ["vendor/bin/phpstan"]
    return part
