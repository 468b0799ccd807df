// Calls the public API. The token lasts as long as the tab, and goes in no cookie.

export const session = {
  get token() { return sessionStorage.getItem("token"); },
  begin(token) { sessionStorage.setItem("token", token); },
  end() { sessionStorage.removeItem("token"); location.reload(); },
};

// query spells parameters, without the empty ones.
export function query(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

// call returns the answer's JSON, or throws an Error with the problem's status. A File is sent as it is.
export function call(method, path, { body, token = session.token, signal, onprogress } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.open(method, `v1/${path}`);
    request.responseType = "json";
    request.setRequestHeader("Authorization", `Bearer ${token}`);
    if (onprogress) request.upload.onprogress = (event) => onprogress(event.loaded / event.total);
    const abort = () => request.abort();
    signal?.addEventListener("abort", abort);
    request.onloadend = () => {
      const { status, response } = request;
      signal?.removeEventListener("abort", abort);
      if (status === 200) return resolve(response);
      if (status === 401 && token === session.token) return session.end();
      const cause = response?.detail ?? (status ? `the answer was HTTP ${status}` : "the server cannot be reached");
      reject(Object.assign(new Error(cause), { status }));
    };
    request.send(body instanceof File ? body : JSON.stringify(body));
  });
}

export const get = (path, params = {}, signal) => call("GET", path + query(params), { signal });
