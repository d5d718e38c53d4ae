"""Scrapy's settings for this project, each with the reason why it differs from the default."""

import os

from scrapy.settings import default_settings

from newsspider import __version__

# Before NumPy is loaded. On our small matrices its threads only spin, and triple the time of learning.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

BOT_NAME = "newsspider"
SPIDER_MODULES = ["newsspider.spiders"]
COMMANDS_MODULE = "newsspider.commands"

# The project's own; see docs/settings.md. Each spider argument can also be set as NEWS_<NAME>.
NEWS_DATABASE = os.environ.get("NEWS_DATABASE")  # From the environment, a password stays out of `ps`.
NEWS_TIMEZONE = os.environ.get("NEWS_TIMEZONE")
NEWS_ALLOW_PRIVATE = False
NEWS_LEASE_SECONDS = 60
NEWS_DATABASE_PATIENCE = 30
NEWS_TRACKING_PARAMETERS: list[str] = []
NEWS_READERS = min(os.cpu_count() or 1, 4)
NEWS_BROWSER: str | None = None
NEWS_BROWSER_STEPS = 50
NEWS_ARCHIVE_DAYS: float | None = None
NEWS_S3_ADDRESSING: str | None = None
NEWS_WATCH_MIN = 120
NEWS_WATCH_MAX = 21600
NEWS_ALERT_SECONDS = 60
NEWS_BACKUP: str | None = None
NEWS_PUBLIC_URL = os.environ.get("NEWS_PUBLIC_URL")
NEWS_HEARTBEAT = os.environ.get("NEWS_HEARTBEAT")

# The frontier is in the library, so no JOBDIR is needed.
SCHEDULER = "newsspider.scheduler.FrontierScheduler"
DUPEFILTER_CLASS = "newsspider.scheduler.FrontierDupeFilter"

# Politeness: a request a second to each host, fewer if it answers slowly, and many hosts at once.
USER_AGENT = f"newsspider/{__version__} (news collector for research)"
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0  # Jitter would go below the delay.
CONCURRENT_REQUESTS_PER_DOMAIN = 2
CONCURRENT_REQUESTS = 128
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0  # That is, DOWNLOAD_DELAY.
AUTOTHROTTLE_TARGET_CONCURRENCY = 2
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,*;q=0.5",
}

# Safety: only http and https, verified, within limits, and no port that runs Python.
DOWNLOAD_HANDLERS = {
    "http": "newsspider.downloads.Handler",
    "https": "newsspider.downloads.Handler",
    **dict.fromkeys(("file", "data", "ftp", "s3")),
}
TWISTED_DNS_RESOLVER = "newsspider.middlewares.addresses.GuardedResolver"
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 12 * 2**20
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 30
DNS_TIMEOUT = 15
REDIRECT_MAX_TIMES = 10
# Scrapy imports even a component that is turned off, and these two take a tenth of the start-up.
EXTENSIONS_BASE = {
    path: order
    for path, order in default_settings.EXTENSIONS_BASE.items()
    if not path.endswith((".TelnetConsole", ".RemoteControl"))
}
EXTENSIONS = {
    "newsspider.extensions.progress.Progress": 0,
    "newsspider.extensions.alerting.Alerting": 0,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Requests go down this list and responses come back up it.
DOWNLOADER_MIDDLEWARES = {
    "newsspider.middlewares.archive.Archive": 20,  # A story from the archive needs no permission.
    "newsspider.middlewares.addresses.AddressGuard": 30,  # Before robots.txt is fetched from there.
    "newsspider.middlewares.site_rules.SiteRules": 40,
    "newsspider.middlewares.robots.Robots": 100,
    "newsspider.middlewares.stock.Redirects": 600,
    "newsspider.middlewares.stock.Cookies": 700,
    "newsspider.middlewares.politeness.Politeness": 950,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
}

# The spider's output goes up this list.
SPIDER_MIDDLEWARES = {
    "newsspider.middlewares.acknowledgement.Acknowledgement": 10,
    "newsspider.middlewares.topic.TopicFilter": 500,
    "newsspider.middlewares.title.TitleFilter": 600,
}

# The database comes last, so it never names a file that does not exist.
ITEM_PIPELINES = {
    "newsspider.pipelines.identity.IdentityPipeline": 100,
    "newsspider.pipelines.images.StoryImagesPipeline": 200,
    "newsspider.pipelines.attachments.AttachmentsPipeline": 250,
    "newsspider.pipelines.text_files.TextFilePipeline": 300,
    "newsspider.pipelines.database.DatabasePipeline": 400,
}

# Speed. A page has one item, and Scrapy starts this many tasks for every page.
CONCURRENT_ITEMS = 1
# Pages stay in the scraper while their pictures download, which must not hold up other hosts.
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 48 * 2**20
# Slow name look-ups share this pool.
REACTOR_THREADPOOL_MAXSIZE = 32
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
LOG_FORMATTER = "newsspider.logs.BriefLogFormatter"
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # Failures are counted in the summary.
FEED_EXPORT_ENCODING = "utf-8"
