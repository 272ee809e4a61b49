"""A loopback API that answers everything at once with one small object. Prints its port.

It shares the machine with what is measured, so it does as little as it can.
"""

import re
import select
import socket

BODY = b'{"id":1,"name":"hello","full_name":"octo/hello","private":false}'
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
ANSWER = HEAD % len(BODY) + BODY
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def is_whole(request: bytes) -> bool:
    head, found, body = request.partition(b"\r\n\r\n")
    length = LENGTH.search(head)
    return bool(found) and len(body) >= (int(length[1]) if length else 0)


def serve(listener: socket.socket) -> None:
    ready = select.epoll()
    ready.register(listener, select.EPOLLIN)
    clients: dict[int, tuple[socket.socket, bytes]] = {}
    while True:
        for number, _ in ready.poll():
            if number == listener.fileno():
                client = listener.accept()[0]
                ready.register(client, select.EPOLLIN)
                clients[client.fileno()] = (client, b"")
                continue
            client, request = clients.pop(number)
            try:
                data = client.recv(65536)
            except ConnectionError:
                data = b""
            if not data:
                client.close()
            elif is_whole(request + data):
                client.sendall(ANSWER)
                clients[number] = (client, b"")
            else:
                clients[number] = (client, request + data)


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0), backlog=256) as server:
        print(server.getsockname()[1], flush=True)
        serve(server)
