#include "federation/http/client.h"

#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <thread>
#include <utility>

#include "federation/http/spool.h"

namespace weft::federation {
namespace {

using async::Clock;
using Kind = HttpFailure::Kind;

constexpr size_t kLocalHostRequests = 32;
// Wikidata, the strictest of the large public endpoints, allows five queries at once.
constexpr size_t kPublicHostRequests = 4;
constexpr double kPublicHostRequestsPerSecond = 20;
constexpr long kKeptConnections = 512;

Kind kind_of(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_PROXY: return Kind::Proxy;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT: return Kind::Unreachable;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: return Kind::Untrusted;
    case CURLE_SSL_CERTPROBLEM: return Kind::OwnCertificate;
    case CURLE_SSL_CONNECT_ERROR: return Kind::Handshake;
    default: return Kind::Broken;
  }
}

}  // namespace

std::string_view HttpHead::field(std::string_view name) const {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

std::string HttpHead::media_type() const {
  const std::string_view type = field("content-type");
  return boost::to_lower_copy(std::string(type.substr(0, type.find_first_of("; ,"))), std::locale::classic());
}

/// The loop's thread writes it, and one task reads it.
class HttpClient::Transfer {
 public:
  explicit Transfer(HttpRequest request) : request_(std::move(request)) { configure(); }

  CURL* handle() const { return handle_.get(); }
  Clock::time_point silence_deadline() const { return last_heard_ + request_.silence_limit; }
  bool is_mid_reply() const { return is_mid_reply_; }
  bool abandoned() const { return abandoned_; }
  /// True if the loop still has to end the transfer.
  bool abandon() {
    abandoned_ = true;
    const std::scoped_lock lock(mutex_);
    return !ended_;
  }

  void end(CURLcode code) {
    if (code == CURLE_OK) return end(std::nullopt);
    const std::string detail = detail_[0] != 0 ? detail_.data() : curl_easy_strerror(code);
    // libcurl quotes such a proxy, with its password.
    if (detail.starts_with("Unsupported proxy")) return end(HttpFailure(Kind::Proxy, "its address is malformed"));
    long tunnel_status = 0;
    curl_easy_getinfo(handle(), CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    end(HttpFailure(tunnel_status / 100 == 4 ? Kind::Proxy : kind_of(code), detail));
  }

  void end(std::optional<HttpFailure> failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    if (!failure_ && !head_) head_ = read_head();
    // No other request may start before the reader has seen how long to pause.
    if (!head_ || !head_->retry_after) request_.permits.clear();
    ended_ = true;
    arrived_.notify_all();
  }

  async::Task<HttpHead> head(async::Context context) {
    std::unique_lock lock(mutex_);
    while (!head_ && !ended_) co_await arrived_.wait(lock, context);
    if (!head_) throw HttpFailure(*failure_);
    co_return *head_;
  }

  async::Task<std::string> read(async::Context context) {
    context.throw_if_stopped();
    std::unique_lock lock(mutex_);
    while (body_.empty() && !ended_) co_await arrived_.wait(lock, context);
    if (failure_) throw HttpFailure(*failure_);
    co_return body_.read();
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle(), option, value);
    if (code != CURLE_OK) throw HttpFailure(Kind::Unreachable, curl_easy_strerror(code));
  }
  void set_if_given(CURLoption option, const std::string& value) {
    if (!value.empty()) set(option, value.c_str());
  }

  void configure() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT,
        1L);  // Or ending a transfer would wait for its name to be looked up, and all others with it.
    set(CURLOPT_USERAGENT, "weft/" WEFT_VERSION " (federated SPARQL query mediator)");
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_BUFFERSIZE, 64L << 10);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &Transfer::on_header);
    set(CURLOPT_HEADERDATA, this);
    if (request_.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
      set(CURLOPT_POSTFIELDS, request_.body->c_str());
    }
    if (request_.deletes) set(CURLOPT_CUSTOMREQUEST, "DELETE");
    set_if_given(CURLOPT_USERNAME, request_.user);
    set_if_given(CURLOPT_PASSWORD, request_.password);
    if (request_.uses_digest) set(CURLOPT_HTTPAUTH, CURLAUTH_DIGEST);
    set_if_given(CURLOPT_CAINFO, request_.ca_file);
    if (!request_.ca_file.empty()) set(CURLOPT_CAPATH, nullptr);
    set_if_given(CURLOPT_SSLCERT, request_.client_certificate);
    set_if_given(CURLOPT_SSLKEY, request_.client_key);
    if (request_.proxy) {
      set(CURLOPT_PROXY, request_.proxy->c_str());
      set(CURLOPT_NOPROXY, "");
    }
    headers_.reset(curl_slist_append(nullptr, "Expect:"));  // Waiting for 100 Continue costs a round trip.
    for (const std::string& header : request_.headers) curl_slist_append(headers_.get(), header.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  static size_t on_header(char* /*line*/, size_t /*one*/, size_t size, Transfer* transfer) {
    transfer->last_heard_ = Clock::now();
    transfer->is_mid_reply_ = true;
    return size;
  }

  static size_t on_body(char* bytes, size_t /*one*/, size_t size, Transfer* transfer) {
    return transfer->receive({bytes, size}) ? size : 0;
  }

  bool receive(std::string_view bytes) {
    last_heard_ = Clock::now();
    received_bytes_ += bytes.size();
    const std::scoped_lock lock(mutex_);
    if (!head_) head_ = read_head();
    try {
      body_.write(bytes);
    } catch (const std::exception& error) {
      failure_.emplace(Kind::NoRoom, error.what());
    }
    if (received_bytes_ > request_.size_limit)
      failure_.emplace(Kind::TooLarge, std::to_string(request_.size_limit >> 20) + " MB");
    arrived_.notify_all();
    return !failure_;
  }

  HttpHead read_head() const {
    HttpHead head;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &head.status);
    for (curl_header* field = nullptr; (field = curl_easy_nextheader(handle(), CURLH_HEADER, -1, field)) != nullptr;) {
      std::string& values = head.fields[boost::to_lower_copy(std::string(field->name), std::locale::classic())];
      if (values != field->value) values.append(values.empty() ? "" : ", ").append(field->value);
    }
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &seconds);
    if (seconds > 0 && head.status >= 400)
      head.retry_after = std::chrono::seconds(std::min<curl_off_t>(seconds, 1 << 30));
    return head;
  }

  HttpRequest request_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
  Clock::time_point last_heard_ = Clock::now();
  size_t received_bytes_ = 0;
  bool is_mid_reply_ = false;
  std::atomic<bool> abandoned_ = false;

  std::mutex mutex_;
  async::Signal arrived_;
  std::optional<HttpHead> head_;
  Spool body_;
  std::optional<HttpFailure> failure_;
  bool ended_ = false;
};

class HttpClient::Loop {
 public:
  Loop() {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    multi_ = curl_multi_init();
    curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, kKeptConnections);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  ~Loop() {
    thread_.request_stop();
    wake();
    thread_.join();
    for (const auto& [handle, transfer] : running_) curl_multi_remove_handle(multi_, handle);
    running_.clear();
    curl_multi_cleanup(multi_);
  }

  void add(std::shared_ptr<Transfer> transfer) {
    const std::scoped_lock lock(mutex_);
    added_.push_back(std::move(transfer));
    wake();
  }

  void wake() { curl_multi_wakeup(multi_); }

 private:
  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      start_added();
      int unused = 0;
      curl_multi_perform(multi_, &unused);
      while (const CURLMsg* message = curl_multi_info_read(multi_, &unused)) {
        const CURLcode code = message->data.result;
        remove(message->easy_handle)->end(code);
      }
      acknowledge_at_once();
      const auto wait = std::chrono::ceil<std::chrono::milliseconds>(end_silent_and_abandoned() - Clock::now());
      curl_multi_poll(multi_, nullptr, 0, std::max(0, static_cast<int>(wait.count())), nullptr);
    }
  }

  void start_added() {
    const std::scoped_lock lock(mutex_);
    for (auto& transfer : std::exchange(added_, {})) {
      if (const CURLMcode code = curl_multi_add_handle(multi_, transfer->handle()); code != CURLM_OK) {
        transfer->end(HttpFailure(Kind::Unreachable, curl_multi_strerror(code)));
      } else {
        running_.emplace(transfer->handle(), transfer);
      }
    }
  }

  /// Virtuoso holds the end of a reply back until the rest is acknowledged, which Linux would put off for 40 ms.
  void acknowledge_at_once() {
    if (std::ranges::none_of(running_, [](const auto& entry) { return entry.second->is_mid_reply(); })) return;
    fd_set reading{};
    fd_set unused{};
    int last = -1;
    curl_multi_fdset(multi_, &reading, &unused, &unused, &last);
    for (int socket = 0, on = 1; socket <= last; ++socket) {
      if (FD_ISSET(socket, &reading)) setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    }
  }

  /// Returns when to look again.
  Clock::time_point end_silent_and_abandoned() {
    const Clock::time_point now = Clock::now();
    Clock::time_point next = now + std::chrono::minutes(1);
    for (auto entry = running_.begin(); entry != running_.end();) {
      const Transfer& transfer = *(entry++)->second;
      if (transfer.abandoned() || transfer.silence_deadline() <= now) {
        remove(transfer.handle())->end(HttpFailure(Kind::Silent, ""));
      } else {
        next = std::min(next, transfer.silence_deadline());
      }
    }
    return next;
  }

  std::shared_ptr<Transfer> remove(CURL* handle) {
    curl_multi_remove_handle(multi_, handle);
    return std::move(running_.extract(handle).mapped());
  }

  CURLM* multi_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Transfer>> added_;
  std::map<CURL*, std::shared_ptr<Transfer>> running_;
  std::jthread thread_;
};

class HttpClient::Reply final : public HttpReply {
 public:
  Reply(Loop& loop, HttpRequest request) : loop_(loop), transfer_(std::make_shared<Transfer>(std::move(request))) {
    loop_.add(transfer_);
  }
  ~Reply() override {
    if (transfer_->abandon()) loop_.wake();
  }

  async::Task<HttpHead> head(async::Context context) override { return transfer_->head(std::move(context)); }
  async::Task<std::string> read(async::Context context) override { return transfer_->read(std::move(context)); }

 private:
  Loop& loop_;
  std::shared_ptr<Transfer> transfer_;
};

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;

std::unique_ptr<HttpReply> HttpClient::send(HttpRequest request) {
  {
    const std::scoped_lock lock(mutex_);
    if (!loop_) loop_ = std::make_unique<Loop>();
  }
  return std::make_unique<Reply>(*loop_, std::move(request));
}

Throttle& HttpClient::host_throttle(const std::string& origin, Pace pace) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Throttle>& throttle = hosts_[{origin, pace}];
  if (!throttle) {
    throttle = pace == Pace::Free ? std::make_shared<Throttle>(kLocalHostRequests, 0)
                                  : std::make_shared<Throttle>(kPublicHostRequests, kPublicHostRequestsPerSecond);
  }
  return *throttle;
}

}  // namespace weft::federation
