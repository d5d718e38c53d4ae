"""What a site's rule can allow an old https server."""

from enum import StrEnum


class Allowance(StrEnum):
    OLD_VERSIONS = "old-versions"
    OLD_RENEGOTIATION = "old-renegotiation"
    INCOMPLETE_CHAIN = "incomplete-chain"
    ANY_CERTIFICATE = "any-certificate"
