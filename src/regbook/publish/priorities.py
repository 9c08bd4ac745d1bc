"""The order of regbook's event listeners and transforms. Lower values run first."""


class Priority:
    """Sphinx gives an event listener 500 by default."""

    # config-inited
    APPLY_BOOK_CONFIG = 100
    ADOPT_THEME = 950  # after other extensions have chosen a theme

    # builder-inited
    ATTACH_BUILD_STATE = 0
    SET_CREDITS = 1  # after config-inited, in which Sphinx rewrites the copyright year

    # Transforms of a page that has just been parsed
    MATCH_GATES = 0  # before sphinx-exercise's own check, which would abort the build
    REMOVE_COMMENTS = 1
    FIND_UNCHECKED_CLAIMS = 2  # while each piece of text still has its line
    KEEP_IMAGE_LINES = 5  # at 10, Sphinx discards the line of an image without source text
    INDEX_DEFINITIONS = 200  # before targets propagate their ids, at 260
    DETACH_DISPLAY_IDS = 270  # after that

    # doctree-read
    VALIDATE_MATH = 900
    COLLECT_DEFINITIONS = 950
    CACHE_DOCTREE = 1000  # after every other change to the doctree

    # env-get-updated, in which Sphinx assigns numbers
    BEGIN_NUMBERING = 0
    END_NUMBERING = 1000

    # Post-transforms, all before Sphinx resolves references at 10
    MATCH_SOLUTIONS = 0  # before sphinx-exercise, whose warning names the wrong page
    EXPAND_GLOSSARY = 3
    UNLINK_OMITTED_PAGES = 4
    NAME_CHAPTERS = 5

    # doctree-resolved
    COLLECT_CHARTS = 100
    WRITE_NOTEBOOK = 900

    # html-page-context
    COLLECT_PRINT_BODY = 100  # before the body is adapted to the screen
    SELECT_ASSETS = 900
    FILL_PAGE = 950
    INLINE_CHARTS = 990  # after the last parse of the body

    # build-finished
    FINISH_STOCK_BUILD = 999
