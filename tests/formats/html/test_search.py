from playwright.sync_api import expect


def get_result_urls(browser_page):
    links = browser_page.locator("#search-results h2 a")
    return links.evaluate_all("links => links.map(link => link.getAttribute('href'))")


def test_search_as_you_type(browser_page, sample_site, serve_directory):
    browser_page.goto(serve_directory(sample_site) + "search.html")

    def run_search(query):
        browser_page.locator("main input").fill(query)
        expect(browser_page.get_by_role("status")).to_contain_text(f"“{query}”")
        return get_result_urls(browser_page)

    assert run_search("BLUE") == ["cells.html", "admonitions.html"]
    assert run_search("best fits") == ["admonitions.html"]
    expect(browser_page.locator("#search-results p")).to_contain_text("has the slope β̂₁. It is a")
    for excluded_text in ("viewBox", "datum", "mrow", "nobody", "<img src=x>"):
        assert run_search(excluded_text) == []
    assert run_search("residuals zero") == ["admonitions.html"]
    browser_page.get_by_role("link", name="Statements").click()
    expect(browser_page).to_have_url(serve_directory(sample_site) + "admonitions.html#statements")
