"""Getting and trying the accounts that HQ needs: the bot's and the providers'."""
