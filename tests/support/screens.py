"""Reading the reader's pages in tests."""


def texts(page, selector):
    return page.css(selector).xpath("normalize-space()").getall()


def text(page, selector="main"):
    return " ".join(texts(page, selector))


def address(page, words):
    """Of the first link with these words."""
    return page.xpath("//a[normalize-space()=$words]/@href", words=words).getall()[0]
