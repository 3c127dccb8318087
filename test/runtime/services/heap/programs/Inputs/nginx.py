"""usage: nginx.py LIBRARY FOLDER NGINX

Has two workers serve, compress, filter and proxy files, then reloads the
configuration, which forks new workers, and does it all again.
"""

import gzip
import hashlib
import http.client
import os
import random
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compare import compare
from server import SOCKET, connect, serving, wait_until

CONFIGURATION = f"""
{"user root;" if os.geteuid() == 0 else ""}
daemon off;
worker_processes 2;
pid nginx.pid;
error_log error.log notice;
events {{}}
http {{
  access_log off;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi;
  scgi_temp_path scgi;
  default_type text/html;
  server {{
    listen unix:{SOCKET};
    location /plain/ {{ alias files/; }}
    location /gzip/ {{ alias files/; gzip on; }}
    location /filter/ {{ alias files/; sub_filter 12 twelve; sub_filter_once off; }}
    location /proxy/ {{ proxy_pass http://unix:{SOCKET}:/plain/; }}
    location /rewrite/ {{ rewrite ^/rewrite/([0-9]+)$ /plain/$1 last; }}
  }}
}}
"""
SIZES = [30, 3000, 40_000, 300_000]
ROUTES = ["plain", "gzip", "filter", "proxy", "rewrite"]


def browse(route):
    client = http.client.HTTPConnection("localhost")
    client.sock = connect()
    digest, statuses = hashlib.sha256(), set()
    for size in SIZES * 5:
        client.request("GET", f"/{route}/{size}", headers={"Accept-Encoding": "gzip"})
        reply = client.getresponse()
        body = reply.read()
        digest.update(gzip.decompress(body) if route == "gzip" else body)
        statuses.add(reply.status)
    client.close()
    return f"{route} {sorted(statuses)} {digest.hexdigest()}"


def worker_exits():
    return re.findall(r"worker process \d+ (exited .*)", Path("error.log").read_text())


def scenario(environment):
    Path("nginx.conf").write_text(CONFIGURATION)
    Path("files").mkdir()
    for size in SIZES:
        Path(f"files/{size}").write_text(random.Random(size).randbytes(size // 2).hex())

    command = [sys.argv[3], "-p", ".", "-c", "nginx.conf", "-e", "error.log"]
    with (
        serving(command, environment, signal.SIGQUIT) as server,
        ThreadPoolExecutor(len(ROUTES)) as pool,
    ):
        lines = list(pool.map(browse, ROUTES))
        server.send_signal(signal.SIGHUP)
        wait_until(lambda: len(worker_exits()) >= 2, server)
        lines += pool.map(browse, ROUTES)
    return "\n".join(lines + worker_exits())


if __name__ == "__main__":
    compare(*sys.argv[1:], scenario)
